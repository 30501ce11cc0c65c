; Values that each trip takes from the one before.
source_filename = "recurrences.c"
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

@q = external dso_local local_unnamed_addr global [2112 x i16], align 64
@p = external dso_local local_unnamed_addr global [2112 x i16], align 64
@r = external dso_local local_unnamed_addr global [2112 x i16], align 64

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @running_sum() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %total.05 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %conv7 = zext i16 %1 to i32
  %sext = shl i32 %total.05, 16
  %conv1 = ashr exact i32 %sext, 16
  %add = add nsw i32 %conv1, %conv7
  %conv2 = trunc i32 %add to i16
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %conv2, ptr %arrayidx3, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !4
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @sum_so_far() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %total.05 = phi i16 [ 0, %entry ], [ %add, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %total.05, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %1, %total.05
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !6
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @running_sum_in_memory() local_unnamed_addr #0 {
entry:
  %load_initial = load i16, ptr @p, align 64
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %store_forwarded = phi i16 [ %load_initial, %entry ], [ %add, %for.body ]
  %i.05 = phi i32 [ 1, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %1, %store_forwarded
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add, ptr %arrayidx4, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !7
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @running_maximum() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.07 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %most.06 = phi i16 [ -32768, %entry ], [ %spec.select, %for.body ]
  %0 = trunc nuw i32 %i.07 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %spec.select = tail call i16 @llvm.smax.i16(i16 %1, i16 %most.06)
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %spec.select, ptr %arrayidx5, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.07, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !8
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @differences() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %before.05 = phi i16 [ 0, %entry ], [ %1, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %sub = sub i16 %1, %before.05
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %sub, ptr %arrayidx3, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !9
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @differences_in_place() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %before.06 = phi i16 [ 0, %entry ], [ %1, %for.body ]
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %sub = sub i16 %1, %before.06
  store i16 %sub, ptr %arrayidx, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !10
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @previous_product() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %before.07 = phi i16 [ 1, %entry ], [ %mul, %for.body ]
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %mul = mul i16 %2, %1
  %add = add i16 %mul, %before.07
  %arrayidx7 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add, ptr %arrayidx7, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !11
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @two_back() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.08 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %two.07 = phi i16 [ 0, %entry ], [ %one.06, %for.body ]
  %one.06 = phi i16 [ 0, %entry ], [ %1, %for.body ]
  %0 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %add = add i16 %two.07, %one.06
  %add3 = add i16 %add, %1
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %add3, ptr %arrayidx5, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.08, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !12
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local i32 @variation() local_unnamed_addr #1 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i32 %add

for.body:                                         ; preds = %entry, %for.body
  %i.07 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %before.06 = phi i16 [ 0, %entry ], [ %1, %for.body ]
  %total.05 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %0 = trunc nuw i32 %i.07 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp2 = icmp ne i16 %1, %before.06
  %conv3 = zext i1 %cmp2 to i32
  %add = add nuw nsw i32 %total.05, %conv3
  %inc = add nuw nsw i32 %i.07, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !13
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @decay() local_unnamed_addr #0 {
entry:
  %load_initial = load i16, ptr @p, align 64
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %store_forwarded = phi i16 [ %load_initial, %entry ], [ %add, %for.body ]
  %i.05 = phi i32 [ 1, %entry ], [ %inc, %for.body ]
  %0 = ashr i16 %store_forwarded, 1
  %1 = trunc nuw i32 %i.05 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %1
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %add = add i16 %0, %2
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %1
  store i16 %add, ptr %arrayidx4, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !14
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @fibonacci() local_unnamed_addr #0 {
entry:
  %load_initial = load i16, ptr getelementptr inbounds (i8, ptr @p, i20 2), align 2
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %store_forwarded = phi i16 [ %load_initial, %entry ], [ %add, %for.body ]
  %i.05 = phi i32 [ 2, %entry ], [ %inc, %for.body ]
  %sub1 = add nuw nsw i32 %i.05, 1048574
  %0 = trunc i32 %sub1 to i20
  %arrayidx2 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx2, align 2, !tbaa !0
  %add = add i16 %1, %store_forwarded
  %2 = trunc nuw i32 %i.05 to i20
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  store i16 %add, ptr %arrayidx5, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !15
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i16 @llvm.smax.i16(i16, i16) #2

attributes #0 = { nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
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
