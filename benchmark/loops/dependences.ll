; Loops whose trips touch one another's elements.
source_filename = "dependences.c"
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

@q = external dso_local local_unnamed_addr global [2112 x i16], align 64
@p = external dso_local local_unnamed_addr global [2112 x i16], align 64
@r = external dso_local local_unnamed_addr global [2112 x i16], align 64
@s = external dso_local local_unnamed_addr global [2112 x i16], align 64
@t = external dso_local local_unnamed_addr global [2112 x i16], align 64
@grid = external dso_local local_unnamed_addr global [64 x [64 x i16]], align 64
@rows = external dso_local local_unnamed_addr global [64 x [64 x i16]], align 64
@more = external dso_local local_unnamed_addr global [64 x [64 x i16]], align 64

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @independent() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.04 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.04 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %add = add i16 %1, 7
  %arrayidx2 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add, ptr %arrayidx2, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.04, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !4
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @in_place() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %mul = mul i16 %2, %1
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx3, align 2, !tbaa !0
  %sub = sub i16 %mul, %3
  store i16 %sub, ptr %arrayidx, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !6
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @read_ahead() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %add = add nuw nsw i32 %i.05, 1
  %0 = trunc nuw i32 %add to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = trunc nuw i32 %i.05 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add3 = add i16 %3, %1
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  store i16 %add3, ptr %arrayidx5, align 2, !tbaa !0
  %exitcond.not = icmp eq i32 %add, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !7
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @read_far_ahead() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %add = add nuw nsw i32 %i.05, 40
  %0 = trunc nuw i32 %add to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = trunc nuw i32 %i.05 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %sub = sub i16 %1, %3
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  store i16 %sub, ptr %arrayidx4, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !8
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @read_self_and_ahead() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %add = add nuw nsw i32 %i.06, 1
  %2 = trunc nuw i32 %add to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add3 = add i16 %3, %1
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %4 = load i16, ptr %arrayidx4, align 2, !tbaa !0
  %add6 = add i16 %add3, %4
  store i16 %add6, ptr %arrayidx, align 2, !tbaa !0
  %exitcond.not = icmp eq i32 %add, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !9
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @write_far_ahead() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  %add4 = add nuw nsw i32 %i.05, 64
  %3 = trunc nuw i32 %add4 to i20
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %3
  store i16 %add, ptr %arrayidx5, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !10
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @write_sixteen_ahead() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %xor5 = xor i16 %2, %1
  %add = add nuw nsw i32 %i.06, 16
  %3 = trunc nuw i32 %add to i20
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %3
  store i16 %xor5, ptr %arrayidx4, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !11
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @write_four_ahead() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  %add4 = add nuw nsw i32 %i.05, 4
  %3 = trunc nuw i32 %add4 to i20
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %3
  store i16 %add, ptr %arrayidx5, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !12
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @shift_up_backwards() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 1023, %entry ], [ %dec, %for.body ]
  %0 = trunc i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  %add4 = add nuw nsw i32 %i.05, 1
  %3 = trunc i32 %add4 to i20
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %3
  store i16 %add, ptr %arrayidx5, align 2, !tbaa !0
  %dec = add nsw i32 %i.05, -1
  %cmp.not = icmp eq i32 %i.05, 0
  br i1 %cmp.not, label %for.cond.cleanup, label %for.body, !llvm.loop !13
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @backwards() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 1023, %entry ], [ %dec, %for.body ]
  %0 = trunc i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add, ptr %arrayidx4, align 2, !tbaa !0
  %dec = add nsw i32 %i.05, -1
  %cmp.not = icmp eq i32 %i.05, 0
  br i1 %cmp.not, label %for.cond.cleanup, label %for.body, !llvm.loop !14
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @upper_from_lower() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  %add4 = or disjoint i32 %i.05, 1024
  %3 = trunc nuw i32 %add4 to i20
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %3
  store i16 %add, ptr %arrayidx5, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !15
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @odd_from_even() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %mul = shl nuw nsw i32 %i.05, 1
  %0 = trunc nuw i32 %mul to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 4, !tbaa !0
  %2 = trunc nuw i32 %i.05 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %3, %1
  %add5 = or disjoint i32 %mul, 1
  %4 = trunc nuw i32 %add5 to i20
  %arrayidx6 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %4
  store i16 %add, ptr %arrayidx6, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !16
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @distance_at_run_time(i32 noundef %k) local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %add = add nsw i32 %i.05, %k
  %0 = trunc i32 %add to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = trunc nuw i32 %i.05 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add3 = add i16 %3, %1
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  store i16 %add3, ptr %arrayidx5, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 512
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !17
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @reads_first() local_unnamed_addr #0 {
entry:
  %0 = load i16, ptr @p, align 64, !tbaa !0
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.04 = phi i32 [ 1, %entry ], [ %inc, %for.body ]
  %1 = trunc nuw i32 %i.04 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %1
  %2 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %add = add i16 %2, %0
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %1
  store i16 %add, ptr %arrayidx3, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.04, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !18
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @reads_middle() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.04 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = load i16, ptr getelementptr inbounds (i8, ptr @p, i20 1024), align 64, !tbaa !0
  %1 = trunc nuw i32 %i.04 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %1
  %2 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %add = add i16 %2, %0
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %1
  store i16 %add, ptr %arrayidx3, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.04, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !19
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @producer_after_consumer() local_unnamed_addr #0 {
entry:
  %.pre = load i16, ptr @p, align 64, !tbaa !0
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %0 = phi i16 [ %.pre, %entry ], [ %mul, %for.body ]
  %i.08 = phi i32 [ 0, %entry ], [ %add10, %for.body ]
  %1 = trunc nuw i32 %i.08 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %1
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %0
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %1
  store i16 %add, ptr %arrayidx4, align 2, !tbaa !0
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %1
  %3 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %mul = mul i16 %3, %2
  %add10 = add nuw nsw i32 %i.08, 1
  %4 = trunc nuw i32 %add10 to i20
  %arrayidx11 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %4
  store i16 %mul, ptr %arrayidx11, align 2, !tbaa !0
  %exitcond.not = icmp eq i32 %add10, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !20
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @producer_before_consumer() local_unnamed_addr #0 {
entry:
  %load_initial = load i16, ptr @p, align 64
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %store_forwarded = phi i16 [ %load_initial, %entry ], [ %add, %for.body ]
  %i.08 = phi i32 [ 0, %entry ], [ %add4, %for.body ]
  %0 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  %add4 = add nuw nsw i32 %i.08, 1
  %3 = trunc nuw i32 %add4 to i20
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %3
  store i16 %add, ptr %arrayidx5, align 2, !tbaa !0
  %sub = sub i16 %store_forwarded, %2
  %arrayidx11 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  store i16 %sub, ptr %arrayidx11, align 2, !tbaa !0
  %exitcond.not = icmp eq i32 %add4, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !21
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @consumer_reads_ahead() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.08 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %0 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %mul = mul i16 %2, %1
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %mul, ptr %arrayidx4, align 2, !tbaa !0
  %add = add nuw nsw i32 %i.08, 1
  %3 = trunc nuw i32 %add to i20
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %3
  %4 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %add9 = add i16 %4, %2
  %arrayidx11 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  store i16 %add9, ptr %arrayidx11, align 2, !tbaa !0
  %exitcond.not = icmp eq i32 %add, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !22
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @crossed_pair() local_unnamed_addr #0 {
entry:
  %load_initial = load i16, ptr @q, align 64
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %store_forwarded = phi i16 [ %load_initial, %entry ], [ %mul, %for.body ]
  %i.08 = phi i32 [ 1, %entry ], [ %add5, %for.body ]
  %0 = trunc nuw i32 %i.08 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %1, %store_forwarded
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add, ptr %arrayidx4, align 2, !tbaa !0
  %add5 = add nuw nsw i32 %i.08, 1
  %2 = trunc nuw i32 %add5 to i20
  %arrayidx6 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx6, align 2, !tbaa !0
  %arrayidx8 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %4 = load i16, ptr %arrayidx8, align 2, !tbaa !0
  %mul = mul i16 %4, %3
  %arrayidx11 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  store i16 %mul, ptr %arrayidx11, align 2, !tbaa !0
  %exitcond.not = icmp eq i32 %add5, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !23
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @overwritten_next_trip() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.08 = phi i32 [ 0, %entry ], [ %add10, %for.body ]
  %0 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add, ptr %arrayidx4, align 2, !tbaa !0
  %arrayidx7 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx7, align 2, !tbaa !0
  %sub = sub i16 %1, %3
  %add10 = add nuw nsw i32 %i.08, 1
  %4 = trunc nuw i32 %add10 to i20
  %arrayidx11 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %4
  store i16 %sub, ptr %arrayidx11, align 2, !tbaa !0
  %exitcond.not = icmp eq i32 %add10, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !24
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @stored_twice() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.011 = phi i32 [ 0, %entry ], [ %add13, %for.body ]
  %0 = trunc nuw i32 %i.011 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %2, %1
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add, ptr %arrayidx4, align 2, !tbaa !0
  %arrayidx7 = getelementptr inbounds [2112 x i16], ptr @t, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx7, align 2, !tbaa !0
  %mul = mul i16 %3, %add
  %arrayidx10 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  store i16 %mul, ptr %arrayidx10, align 2, !tbaa !0
  %add13 = add nuw nsw i32 %i.011, 1
  %4 = trunc nuw i32 %add13 to i20
  %arrayidx14 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %4
  %5 = load i16, ptr %arrayidx14, align 2, !tbaa !0
  %add16 = add i16 %5, %mul
  store i16 %add16, ptr %arrayidx4, align 2, !tbaa !0
  %exitcond.not = icmp eq i32 %add13, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !25
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @beside_a_recurrence() local_unnamed_addr #0 {
entry:
  %load_initial = load i16, ptr @s, align 64
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %store_forwarded = phi i16 [ %load_initial, %entry ], [ %add11, %for.body ]
  %i.08 = phi i32 [ 1, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %mul = mul i16 %2, %1
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx3, align 2, !tbaa !0
  %add = add i16 %mul, %3
  store i16 %add, ptr %arrayidx3, align 2, !tbaa !0
  %mul8 = mul i16 %store_forwarded, 3
  %arrayidx9 = getelementptr inbounds [2112 x i16], ptr @t, i20 0, i20 %0
  %4 = load i16, ptr %arrayidx9, align 2, !tbaa !0
  %add11 = add i16 %mul8, %4
  %arrayidx13 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  store i16 %add11, ptr %arrayidx13, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.08, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !26
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @feeds_a_recurrence() local_unnamed_addr #0 {
entry:
  %load_initial = load i16, ptr @s, align 64
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %store_forwarded = phi i16 [ %load_initial, %entry ], [ %add11, %for.body ]
  %i.09 = phi i32 [ 1, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.09 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %mul = mul i16 %2, %1
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @t, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx3, align 2, !tbaa !0
  %add = add i16 %mul, %3
  %arrayidx6 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add, ptr %arrayidx6, align 2, !tbaa !0
  %4 = ashr i16 %store_forwarded, 1
  %add11 = add i16 %4, %add
  %arrayidx13 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  store i16 %add11, ptr %arrayidx13, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.09, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !27
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @swap() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  store i16 %2, ptr %arrayidx, align 2, !tbaa !0
  store i16 %1, ptr %arrayidx1, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !28
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @down_each_row() local_unnamed_addr #0 {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %entry, %for.cond.cleanup3
  %y.010 = phi i32 [ 1, %entry ], [ %inc13, %for.cond.cleanup3 ]
  %sub = add nuw nsw i32 %y.010, 1048575
  %0 = trunc i32 %sub to i20
  %1 = trunc nuw i32 %y.010 to i20
  br label %for.body4

for.cond.cleanup:                                 ; preds = %for.cond.cleanup3
  ret void

for.cond.cleanup3:                                ; preds = %for.body4
  %inc13 = add nuw nsw i32 %y.010, 1
  %exitcond11.not = icmp eq i32 %inc13, 64
  br i1 %exitcond11.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !29

for.body4:                                        ; preds = %for.cond1.preheader, %for.body4
  %x.09 = phi i32 [ 0, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %2 = trunc nuw i32 %x.09 to i20
  %arrayidx5 = getelementptr inbounds [64 x [64 x i16]], ptr @grid, i20 0, i20 %0, i20 %2
  %3 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %arrayidx7 = getelementptr inbounds [64 x [64 x i16]], ptr @rows, i20 0, i20 %1, i20 %2
  %4 = load i16, ptr %arrayidx7, align 2, !tbaa !0
  %add = add i16 %4, %3
  %arrayidx11 = getelementptr inbounds [64 x [64 x i16]], ptr @grid, i20 0, i20 %1, i20 %2
  store i16 %add, ptr %arrayidx11, align 2, !tbaa !0
  %inc = add nuw nsw i32 %x.09, 1
  %exitcond.not = icmp eq i32 %inc, 64
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4, !llvm.loop !30
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @down_each_column() local_unnamed_addr #0 {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %entry, %for.cond.cleanup3
  %x.010 = phi i32 [ 0, %entry ], [ %inc13, %for.cond.cleanup3 ]
  %0 = trunc nuw i32 %x.010 to i20
  br label %for.body4

for.cond.cleanup:                                 ; preds = %for.cond.cleanup3
  ret void

for.cond.cleanup3:                                ; preds = %for.body4
  %inc13 = add nuw nsw i32 %x.010, 1
  %exitcond11.not = icmp eq i32 %inc13, 64
  br i1 %exitcond11.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !31

for.body4:                                        ; preds = %for.cond1.preheader, %for.body4
  %y.09 = phi i32 [ 1, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %sub = add nuw nsw i32 %y.09, 1048575
  %1 = trunc i32 %sub to i20
  %arrayidx5 = getelementptr inbounds [64 x [64 x i16]], ptr @grid, i20 0, i20 %1, i20 %0
  %2 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %3 = trunc nuw i32 %y.09 to i20
  %arrayidx7 = getelementptr inbounds [64 x [64 x i16]], ptr @rows, i20 0, i20 %3, i20 %0
  %4 = load i16, ptr %arrayidx7, align 2, !tbaa !0
  %mul = mul i16 %4, %2
  %arrayidx11 = getelementptr inbounds [64 x [64 x i16]], ptr @grid, i20 0, i20 %3, i20 %0
  store i16 %mul, ptr %arrayidx11, align 2, !tbaa !0
  %inc = add nuw nsw i32 %y.09, 1
  %exitcond.not = icmp eq i32 %inc, 64
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4, !llvm.loop !32
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @diagonal_wave() local_unnamed_addr #0 {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %entry, %for.cond.cleanup3
  %y.010 = phi i32 [ 1, %entry ], [ %inc14, %for.cond.cleanup3 ]
  %sub = add nuw nsw i32 %y.010, 1048575
  %0 = trunc i32 %sub to i20
  %1 = trunc nuw i32 %y.010 to i20
  br label %for.body4

for.cond.cleanup:                                 ; preds = %for.cond.cleanup3
  ret void

for.cond.cleanup3:                                ; preds = %for.body4
  %inc14 = add nuw nsw i32 %y.010, 1
  %exitcond11.not = icmp eq i32 %inc14, 64
  br i1 %exitcond11.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !33

for.body4:                                        ; preds = %for.cond1.preheader, %for.body4
  %x.09 = phi i32 [ 1, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %sub5 = add nuw nsw i32 %x.09, 1048575
  %2 = trunc i32 %sub5 to i20
  %arrayidx6 = getelementptr inbounds [64 x [64 x i16]], ptr @grid, i20 0, i20 %0, i20 %2
  %3 = load i16, ptr %arrayidx6, align 2, !tbaa !0
  %4 = trunc nuw i32 %x.09 to i20
  %arrayidx8 = getelementptr inbounds [64 x [64 x i16]], ptr @rows, i20 0, i20 %1, i20 %4
  %5 = load i16, ptr %arrayidx8, align 2, !tbaa !0
  %add = add i16 %5, %3
  %arrayidx12 = getelementptr inbounds [64 x [64 x i16]], ptr @grid, i20 0, i20 %1, i20 %4
  store i16 %add, ptr %arrayidx12, align 2, !tbaa !0
  %inc = add nuw nsw i32 %x.09, 1
  %exitcond.not = icmp eq i32 %inc, 64
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4, !llvm.loop !34
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @columns_first() local_unnamed_addr #0 {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %entry, %for.cond.cleanup3
  %x.010 = phi i32 [ 0, %entry ], [ %inc13, %for.cond.cleanup3 ]
  %0 = trunc nuw i32 %x.010 to i20
  br label %for.body4

for.cond.cleanup:                                 ; preds = %for.cond.cleanup3
  ret void

for.cond.cleanup3:                                ; preds = %for.body4
  %inc13 = add nuw nsw i32 %x.010, 1
  %exitcond11.not = icmp eq i32 %inc13, 64
  br i1 %exitcond11.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !35

for.body4:                                        ; preds = %for.cond1.preheader, %for.body4
  %y.09 = phi i32 [ 0, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %1 = trunc nuw i32 %y.09 to i20
  %arrayidx5 = getelementptr inbounds [64 x [64 x i16]], ptr @rows, i20 0, i20 %1, i20 %0
  %2 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %arrayidx7 = getelementptr inbounds [64 x [64 x i16]], ptr @more, i20 0, i20 %1, i20 %0
  %3 = load i16, ptr %arrayidx7, align 2, !tbaa !0
  %add = add i16 %3, %2
  %arrayidx11 = getelementptr inbounds [64 x [64 x i16]], ptr @grid, i20 0, i20 %1, i20 %0
  store i16 %add, ptr %arrayidx11, align 2, !tbaa !0
  %inc = add nuw nsw i32 %y.09, 1
  %exitcond.not = icmp eq i32 %inc, 64
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4, !llvm.loop !36
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @triangle() local_unnamed_addr #0 {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %entry, %for.cond.cleanup3
  %y.011 = phi i32 [ 0, %entry ], [ %inc13, %for.cond.cleanup3 ]
  %0 = trunc nuw i32 %y.011 to i20
  br label %for.body4

for.cond.cleanup:                                 ; preds = %for.cond.cleanup3
  ret void

for.cond.cleanup3:                                ; preds = %for.body4
  %inc13 = add nuw nsw i32 %y.011, 1
  %exitcond12.not = icmp eq i32 %inc13, 64
  br i1 %exitcond12.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !37

for.body4:                                        ; preds = %for.cond1.preheader, %for.body4
  %x.010 = phi i32 [ %y.011, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %1 = trunc nuw i32 %x.010 to i20
  %arrayidx5 = getelementptr inbounds [64 x [64 x i16]], ptr @rows, i20 0, i20 %0, i20 %1
  %2 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  %arrayidx7 = getelementptr inbounds [64 x [64 x i16]], ptr @more, i20 0, i20 %0, i20 %1
  %3 = load i16, ptr %arrayidx7, align 2, !tbaa !0
  %sub = sub i16 %2, %3
  %arrayidx11 = getelementptr inbounds [64 x [64 x i16]], ptr @grid, i20 0, i20 %0, i20 %1
  store i16 %sub, ptr %arrayidx11, align 2, !tbaa !0
  %inc = add nuw nsw i32 %x.010, 1
  %exitcond.not = icmp eq i32 %inc, 64
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4, !llvm.loop !38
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
!29 = distinct !{!29, !5}
!30 = distinct !{!30, !5}
!31 = distinct !{!31, !5}
!32 = distinct !{!32, !5}
!33 = distinct !{!33, !5}
!34 = distinct !{!34, !5}
!35 = distinct !{!35, !5}
!36 = distinct !{!36, !5}
!37 = distinct !{!37, !5}
!38 = distinct !{!38, !5}
