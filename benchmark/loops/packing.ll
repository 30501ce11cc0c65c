; Elements that change their places.
source_filename = "packing.c"
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

@q = external dso_local local_unnamed_addr global [2112 x i16], align 64
@p = external dso_local local_unnamed_addr global [2112 x i16], align 64
@r = external dso_local local_unnamed_addr global [2112 x i16], align 64
@s = external dso_local local_unnamed_addr global [2112 x i16], align 64
@slot = external dso_local local_unnamed_addr global [1024 x i8], align 64
@rows = external dso_local local_unnamed_addr global [64 x [64 x i16]], align 64
@grid = external dso_local local_unnamed_addr global [64 x [64 x i16]], align 64

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @reverse() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.04 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %sub = sub nuw nsw i32 1023, %i.04
  %0 = trunc nuw nsw i32 %sub to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = trunc nuw i32 %i.04 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  store i16 %1, ptr %arrayidx1, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.04, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !4
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @reverse_in_place() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %sub = sub nuw nsw i32 1023, %i.06
  %2 = trunc nuw nsw i32 %sub to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  store i16 %3, ptr %arrayidx, align 2, !tbaa !0
  store i16 %1, ptr %arrayidx1, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 512
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !6
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @split_pairs() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %mul = shl nuw nsw i32 %i.06, 1
  %0 = trunc nuw i32 %mul to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 4, !tbaa !0
  %2 = trunc nuw i32 %i.06 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  store i16 %1, ptr %arrayidx1, align 2, !tbaa !0
  %add = or disjoint i32 %mul, 1
  %3 = trunc nuw i32 %add to i20
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %3
  %4 = load i16, ptr %arrayidx3, align 2, !tbaa !0
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %2
  store i16 %4, ptr %arrayidx4, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !7
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @join_pairs() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %mul = shl nuw nsw i32 %i.06, 1
  %2 = trunc nuw i32 %mul to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %2
  store i16 %1, ptr %arrayidx1, align 4, !tbaa !0
  %arrayidx2 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx2, align 2, !tbaa !0
  %add = or disjoint i32 %mul, 1
  %4 = trunc nuw i32 %add to i20
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %4
  store i16 %3, ptr %arrayidx4, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !8
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @add_triples() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %mul = mul nuw nsw i32 %i.06, 3
  %0 = trunc nuw i32 %mul to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %add = add nuw nsw i32 %mul, 1
  %2 = trunc nuw i32 %add to i20
  %arrayidx2 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx2, align 2, !tbaa !0
  %add4 = add i16 %3, %1
  %add6 = add nuw nsw i32 %mul, 2
  %4 = trunc nuw i32 %add6 to i20
  %arrayidx7 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %4
  %5 = load i16, ptr %arrayidx7, align 2, !tbaa !0
  %sub = sub i16 %add4, %5
  %6 = trunc nuw i32 %i.06 to i20
  %arrayidx10 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %6
  store i16 %sub, ptr %arrayidx10, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 512
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !9
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @join_triples() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.08 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %mul = mul nuw nsw i32 %i.08, 3
  %2 = trunc nuw i32 %mul to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  store i16 %1, ptr %arrayidx1, align 2, !tbaa !0
  %arrayidx2 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx2, align 2, !tbaa !0
  %add = add nuw nsw i32 %mul, 1
  %4 = trunc nuw i32 %add to i20
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %4
  store i16 %3, ptr %arrayidx4, align 2, !tbaa !0
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %5 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %add7 = add nuw nsw i32 %mul, 2
  %6 = trunc nuw i32 %add7 to i20
  %arrayidx8 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %6
  store i16 %5, ptr %arrayidx8, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.08, 1
  %exitcond.not = icmp eq i32 %inc, 512
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !10
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @every_fourth() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.04 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %mul = shl nuw nsw i32 %i.04, 2
  %add = or disjoint i32 %mul, 1
  %0 = trunc nuw i32 %add to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = trunc nuw i32 %i.04 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  store i16 %1, ptr %arrayidx1, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.04, 1
  %exitcond.not = icmp eq i32 %inc, 512
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !11
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @two_of_eight() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %mul = shl nuw nsw i32 %i.05, 3
  %0 = trunc nuw i32 %mul to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 16, !tbaa !0
  %add = or disjoint i32 %mul, 5
  %2 = trunc nuw i32 %add to i20
  %arrayidx2 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx2, align 2, !tbaa !0
  %sub = sub i16 %1, %3
  %4 = trunc nuw i32 %i.05 to i20
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %4
  store i16 %sub, ptr %arrayidx5, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 256
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !12
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @repeat_each() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %div5 = lshr i32 %i.06, 1
  %0 = trunc nuw i32 %div5 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = trunc nuw i32 %i.06 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %3, %1
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  store i16 %add, ptr %arrayidx4, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !13
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @repeat_pattern() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %rem = and i32 %i.05, 63
  %0 = trunc nuw nsw i32 %rem to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = trunc nuw i32 %i.05 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %mul = mul i16 %3, %1
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  store i16 %mul, ptr %arrayidx4, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !14
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @swap_neighbours() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.04 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %xor = xor i32 %i.04, 1
  %0 = trunc nuw i32 %xor to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = trunc nuw i32 %i.04 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  store i16 %1, ptr %arrayidx1, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.04, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !15
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @scale_by_group() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %shr = lshr i32 %i.05, 5
  %2 = trunc nuw i32 %shr to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %mul = mul i16 %3, %1
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %mul, ptr %arrayidx4, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !16
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @nibbles() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %div5 = lshr i32 %i.06, 1
  %0 = trunc nuw i32 %div5 to i20
  %arrayidx = getelementptr inbounds [1024 x i8], ptr @slot, i20 0, i20 %0
  %1 = load i8, ptr %arrayidx, align 1, !tbaa !17
  %conv = zext i8 %1 to i32
  %rem = shl nuw nsw i32 %i.06, 2
  %mul = and i32 %rem, 4
  %shr = lshr i32 %conv, %mul
  %2 = trunc nuw nsw i32 %shr to i16
  %conv1 = and i16 %2, 15
  %3 = trunc nuw i32 %i.06 to i20
  %arrayidx2 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %3
  store i16 %conv1, ptr %arrayidx2, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !18
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @transpose() local_unnamed_addr #0 {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %entry, %for.cond.cleanup3
  %y.08 = phi i32 [ 0, %entry ], [ %inc9, %for.cond.cleanup3 ]
  %0 = trunc nuw i32 %y.08 to i20
  br label %for.body4

for.cond.cleanup:                                 ; preds = %for.cond.cleanup3
  ret void

for.cond.cleanup3:                                ; preds = %for.body4
  %inc9 = add nuw nsw i32 %y.08, 1
  %exitcond9.not = icmp eq i32 %inc9, 64
  br i1 %exitcond9.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !19

for.body4:                                        ; preds = %for.cond1.preheader, %for.body4
  %x.07 = phi i32 [ 0, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %1 = trunc nuw i32 %x.07 to i20
  %arrayidx5 = getelementptr inbounds [64 x [64 x i16]], ptr @rows, i20 0, i20 %1, i20 %0
  %2 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %arrayidx7 = getelementptr inbounds [64 x [64 x i16]], ptr @grid, i20 0, i20 %0, i20 %1
  store i16 %2, ptr %arrayidx7, align 2, !tbaa !0
  %inc = add nuw nsw i32 %x.07, 1
  %exitcond.not = icmp eq i32 %inc, 64
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4, !llvm.loop !20
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local i32 @compress() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret i32 %kept.1

for.body:                                         ; preds = %entry, %for.inc
  %i.06 = phi i32 [ 0, %entry ], [ %inc5, %for.inc ]
  %kept.05 = phi i32 [ 0, %entry ], [ %kept.1, %for.inc ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp1 = icmp sgt i16 %1, 0
  br i1 %cmp1, label %if.then, label %for.inc

if.then:                                          ; preds = %for.body
  %inc = add nsw i32 %kept.05, 1
  %2 = trunc i32 %kept.05 to i20
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  store i16 %1, ptr %arrayidx4, align 2, !tbaa !0
  br label %for.inc

for.inc:                                          ; preds = %for.body, %if.then
  %kept.1 = phi i32 [ %inc, %if.then ], [ %kept.05, %for.body ]
  %inc5 = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc5, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !21
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @expand() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.05 = phi i32 [ 0, %entry ], [ %inc5, %for.inc ]
  %taken.04 = phi i32 [ 0, %entry ], [ %taken.1, %for.inc ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp1 = icmp sgt i16 %1, 0
  br i1 %cmp1, label %if.then, label %for.inc

if.then:                                          ; preds = %for.body
  %inc = add nsw i32 %taken.04, 1
  %2 = trunc i32 %taken.04 to i20
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx3, align 2, !tbaa !0
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %3, ptr %arrayidx4, align 2, !tbaa !0
  br label %for.inc

for.inc:                                          ; preds = %for.body, %if.then
  %taken.1 = phi i32 [ %inc, %if.then ], [ %taken.04, %for.body ]
  %inc5 = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc5, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !22
}

attributes #0 = { nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }

!0 = !{!1, !1, i64 0}
!1 = !{!"short", !2, i64 0}
!2 = !{!"omnipotent char", !3, i64 0}
!3 = !{!"Simple C/C++ TBAA"}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.mustprogress"}
!6 = distinct !{!6, !5}
!7 = distinct !{!7, !5}
!8 = distinct !{!8, !5}
!9 = distinct !{!9, !5}
!10 = distinct !{!10, !5}
!11 = distinct !{!11, !5}
!12 = distinct !{!12, !5}
!13 = distinct !{!13, !5}
!14 = distinct !{!14, !5}
!15 = distinct !{!15, !5}
!16 = distinct !{!16, !5}
!17 = !{!2, !2, i64 0}
!18 = distinct !{!18, !5}
!19 = distinct !{!19, !5}
!20 = distinct !{!20, !5}
!21 = distinct !{!21, !5}
!22 = distinct !{!22, !5}
