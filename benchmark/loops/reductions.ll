; Loops that fold their elements into a few values.
source_filename = "reductions.c"
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

@p = external dso_local local_unnamed_addr global [2112 x i16], align 64
@q = external dso_local local_unnamed_addr global [2112 x i16], align 64
@r = external dso_local local_unnamed_addr global [2112 x i16], align 64
@t = external dso_local local_unnamed_addr global [2112 x i16], align 64
@grid = external dso_local local_unnamed_addr global [64 x [64 x i16]], align 64

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local signext i16 @sum() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i16 %add

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %total.04 = phi i16 [ 0, %entry ], [ %add, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %add = add i16 %1, %total.04
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !4
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local i32 @wide_sum() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i32 %add

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %total.04 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %conv = sext i16 %1 to i32
  %add = add nsw i32 %total.04, %conv
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !6
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local i32 @dot() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i32 %add

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %total.05 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %conv = sext i16 %1 to i32
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %conv2 = sext i16 %2 to i32
  %mul = mul nsw i32 %conv2, %conv
  %add = add nsw i32 %mul, %total.05
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !7
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local signext i16 @product() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i16 %mul

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %total.04 = phi i16 [ 1, %entry ], [ %mul, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %mul = mul i16 %1, %total.04
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !8
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local signext i16 @parity() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i16 %xor4

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %bits.05 = phi i16 [ 0, %entry ], [ %xor4, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %xor4 = xor i16 %1, %bits.05
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !9
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local signext i16 @largest() local_unnamed_addr #0 {
entry:
  %0 = load i16, ptr @p, align 64, !tbaa !0
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i16 %spec.select

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 1, %entry ], [ %inc, %for.body ]
  %most.05 = phi i16 [ %0, %entry ], [ %spec.select, %for.body ]
  %1 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %1
  %2 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %spec.select = tail call i16 @llvm.smax.i16(i16 %2, i16 %most.05)
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !10
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local range(i32 0, 32769) i32 @largest_size() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i32 %most.1

for.body:                                         ; preds = %entry, %for.body
  %most.08 = phi i32 [ 0, %entry ], [ %most.1, %for.body ]
  %i.07 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.07 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = tail call i16 @llvm.abs.i16(i16 %1, i1 false)
  %cond = zext i16 %2 to i32
  %most.1 = tail call i32 @llvm.smax.i32(i32 %most.08, i32 %cond)
  %inc = add nuw nsw i32 %i.07, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !11
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local range(i32 -65535, 65536) i32 @spread() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  %conv13 = sext i16 %high.1 to i32
  %conv14 = sext i16 %spec.select to i32
  %sub = sub nsw i32 %conv13, %conv14
  ret i32 %sub

for.body:                                         ; preds = %entry, %for.body
  %i.010 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %high.09 = phi i16 [ -32768, %entry ], [ %high.1, %for.body ]
  %low.08 = phi i16 [ 32767, %entry ], [ %spec.select, %for.body ]
  %0 = trunc nuw i32 %i.010 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %spec.select = tail call i16 @llvm.smin.i16(i16 %1, i16 %low.08)
  %high.1 = tail call i16 @llvm.smax.i16(i16 %1, i16 %high.09)
  %inc = add nuw nsw i32 %i.010, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !12
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local i32 @sum_of_positive() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i32 %total.1

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %total.05 = phi i32 [ 0, %entry ], [ %total.1, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %narrow = tail call i16 @llvm.smax.i16(i16 %1, i16 0)
  %add = zext nneg i16 %narrow to i32
  %total.1 = add nuw nsw i32 %total.05, %add
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !13
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local i32 @count_equal(i16 noundef signext %key) local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i32 %add

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %count.04 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp2 = icmp eq i16 %1, %key
  %conv3 = zext i1 %cmp2 to i32
  %add = add nuw nsw i32 %count.04, %conv3
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !14
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local i32 @distance() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i32 %add

for.body:                                         ; preds = %entry, %for.body
  %i.010 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %total.09 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %0 = trunc nuw i32 %i.010 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %conv = sext i16 %1 to i32
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %conv2 = sext i16 %2 to i32
  %cmp3 = icmp sgt i16 %1, %2
  %sub = sub nsw i32 %conv, %conv2
  %sub13 = sub nsw i32 %conv2, %conv
  %cond = select i1 %cmp3, i32 %sub, i32 %sub13
  %add = add nsw i32 %cond, %total.09
  %inc = add nuw nsw i32 %i.010, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !15
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local signext i16 @sum_and_store() local_unnamed_addr #1 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i16 %add8

for.body:                                         ; preds = %entry, %for.body
  %i.08 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %total.07 = phi i16 [ 0, %entry ], [ %add8, %for.body ]
  %0 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add, ptr %arrayidx4, align 2, !tbaa !0
  %add8 = add i16 %add, %total.07
  %inc = add nuw nsw i32 %i.08, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !16
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local signext i16 @sum_then_clear() local_unnamed_addr #1 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i16 %add

for.body:                                         ; preds = %entry, %for.body
  %i.07 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %total.06 = phi i16 [ 0, %entry ], [ %add, %for.body ]
  %0 = trunc nuw i32 %i.07 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %add = add i16 %1, %total.06
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx3, align 2, !tbaa !0
  store i16 %2, ptr %arrayidx, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.07, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !17
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local signext i16 @two_terms_a_trip() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i16 %sub

for.body:                                         ; preds = %entry, %for.body
  %i.07 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %total.06 = phi i16 [ 0, %entry ], [ %sub, %for.body ]
  %0 = trunc nuw i32 %i.07 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %add = add i16 %1, %total.06
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx3, align 2, !tbaa !0
  %sub = sub i16 %add, %2
  %inc = add nuw nsw i32 %i.07, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !18
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @sum_in_memory() local_unnamed_addr #1 {
entry:
  %t.promoted = load i16, ptr @t, align 64, !tbaa !0
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  store i16 %add, ptr @t, align 64, !tbaa !0
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %add34 = phi i16 [ %t.promoted, %entry ], [ %add, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %add = add i16 %add34, %1
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !19
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local i32 @sum_of_every_other() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i32 %add

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %total.04 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %mul = shl nuw nsw i32 %i.05, 1
  %0 = trunc nuw i32 %mul to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 4, !tbaa !0
  %conv = sext i16 %1 to i32
  %add = add nsw i32 %total.04, %conv
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !20
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local i32 @sum_of_grid() local_unnamed_addr #0 {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %entry, %for.cond.cleanup3
  %y.09 = phi i32 [ 0, %entry ], [ %inc7, %for.cond.cleanup3 ]
  %total.08 = phi i32 [ 0, %entry ], [ %add, %for.cond.cleanup3 ]
  %0 = trunc nuw i32 %y.09 to i20
  br label %for.body4

for.cond.cleanup:                                 ; preds = %for.cond.cleanup3
  ret i32 %add

for.cond.cleanup3:                                ; preds = %for.body4
  %inc7 = add nuw nsw i32 %y.09, 1
  %exitcond10.not = icmp eq i32 %inc7, 64
  br i1 %exitcond10.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !21

for.body4:                                        ; preds = %for.cond1.preheader, %for.body4
  %x.07 = phi i32 [ 0, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %total.16 = phi i32 [ %total.08, %for.cond1.preheader ], [ %add, %for.body4 ]
  %1 = trunc nuw i32 %x.07 to i20
  %arrayidx5 = getelementptr inbounds [64 x [64 x i16]], ptr @grid, i20 0, i20 %0, i20 %1
  %2 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %conv = sext i16 %2 to i32
  %add = add nsw i32 %total.16, %conv
  %inc = add nuw nsw i32 %x.07, 1
  %exitcond.not = icmp eq i32 %inc, 64
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4, !llvm.loop !22
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @row_sums() local_unnamed_addr #1 {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %entry, %for.cond.cleanup3
  %y.09 = phi i32 [ 0, %entry ], [ %inc10, %for.cond.cleanup3 ]
  %0 = trunc nuw i32 %y.09 to i20
  br label %for.body4

for.cond.cleanup:                                 ; preds = %for.cond.cleanup3
  ret void

for.cond.cleanup3:                                ; preds = %for.body4
  %arrayidx8 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add, ptr %arrayidx8, align 2, !tbaa !0
  %inc10 = add nuw nsw i32 %y.09, 1
  %exitcond10.not = icmp eq i32 %inc10, 64
  br i1 %exitcond10.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !23

for.body4:                                        ; preds = %for.cond1.preheader, %for.body4
  %x.08 = phi i32 [ 0, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %total.07 = phi i16 [ 0, %for.cond1.preheader ], [ %add, %for.body4 ]
  %1 = trunc nuw i32 %x.08 to i20
  %arrayidx5 = getelementptr inbounds [64 x [64 x i16]], ptr @grid, i20 0, i20 %0, i20 %1
  %2 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %add = add i16 %2, %total.07
  %inc = add nuw nsw i32 %x.08, 1
  %exitcond.not = icmp eq i32 %inc, 64
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4, !llvm.loop !24
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @column_sums() local_unnamed_addr #1 {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %entry, %for.cond.cleanup3
  %x.09 = phi i32 [ 0, %entry ], [ %inc10, %for.cond.cleanup3 ]
  %0 = trunc nuw i32 %x.09 to i20
  br label %for.body4

for.cond.cleanup:                                 ; preds = %for.cond.cleanup3
  ret void

for.cond.cleanup3:                                ; preds = %for.body4
  %arrayidx8 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add, ptr %arrayidx8, align 2, !tbaa !0
  %inc10 = add nuw nsw i32 %x.09, 1
  %exitcond10.not = icmp eq i32 %inc10, 64
  br i1 %exitcond10.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !25

for.body4:                                        ; preds = %for.cond1.preheader, %for.body4
  %y.08 = phi i32 [ 0, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %total.07 = phi i16 [ 0, %for.cond1.preheader ], [ %add, %for.body4 ]
  %1 = trunc nuw i32 %y.08 to i20
  %arrayidx5 = getelementptr inbounds [64 x [64 x i16]], ptr @grid, i20 0, i20 %1, i20 %0
  %2 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %add = add i16 %2, %total.07
  %inc = add nuw nsw i32 %y.08, 1
  %exitcond.not = icmp eq i32 %inc, 64
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4, !llvm.loop !26
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @convolution() local_unnamed_addr #1 {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %entry, %for.cond.cleanup3
  %i.010 = phi i32 [ 0, %entry ], [ %inc12, %for.cond.cleanup3 ]
  %add = add nuw nsw i32 %i.010, 15
  br label %for.body4

for.cond.cleanup:                                 ; preds = %for.cond.cleanup3
  ret void

for.cond.cleanup3:                                ; preds = %for.body4
  %0 = trunc nuw i32 %i.010 to i20
  %arrayidx10 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add8, ptr %arrayidx10, align 2, !tbaa !0
  %inc12 = add nuw nsw i32 %i.010, 1
  %exitcond11.not = icmp eq i32 %inc12, 1024
  br i1 %exitcond11.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !27

for.body4:                                        ; preds = %for.cond1.preheader, %for.body4
  %k.09 = phi i32 [ 0, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %total.08 = phi i16 [ 0, %for.cond1.preheader ], [ %add8, %for.body4 ]
  %sub = sub nuw nsw i32 %add, %k.09
  %1 = trunc nuw i32 %sub to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %1
  %2 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %3 = trunc nuw i32 %k.09 to i20
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %3
  %4 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %mul = mul i16 %4, %2
  %add8 = add i16 %mul, %total.08
  %inc = add nuw nsw i32 %k.09, 1
  %exitcond.not = icmp eq i32 %inc, 16
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4, !llvm.loop !28
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i16 @llvm.smax.i16(i16, i16) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i16 @llvm.abs.i16(i16, i1 immarg) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i16 @llvm.smin.i16(i16, i16) #2

attributes #0 = { nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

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
!17 = distinct !{!17, !5}
!18 = distinct !{!18, !5}
!19 = distinct !{!19, !5}
!20 = distinct !{!20, !5}
!21 = distinct !{!21, !5}
!22 = distinct !{!22, !5}
!23 = distinct !{!23, !5}
!24 = distinct !{!24, !5}
!25 = distinct !{!25, !5}
!26 = distinct !{!26, !5}
!27 = distinct !{!27, !5}
!28 = distinct !{!28, !5}
