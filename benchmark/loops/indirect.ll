; Addresses that come from data.
source_filename = "indirect.c"
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

@q = external dso_local local_unnamed_addr global [2112 x i16], align 64
@slot = external dso_local local_unnamed_addr global [1024 x i8], align 64
@p = external dso_local local_unnamed_addr global [2112 x i16], align 64
@r = external dso_local local_unnamed_addr global [2112 x i16], align 64
@s = external dso_local local_unnamed_addr global [2112 x i16], align 64
@rows = external dso_local local_unnamed_addr global [64 x [64 x i16]], align 64
@grid = external dso_local local_unnamed_addr global [64 x [64 x i16]], align 64

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @look_up() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.04 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.04 to i20
  %arrayidx = getelementptr inbounds [1024 x i8], ptr @slot, i20 0, i20 %0
  %1 = load i8, ptr %arrayidx, align 1, !tbaa !0
  %2 = zext i8 %1 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx1, align 2, !tbaa !3
  %arrayidx2 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %3, ptr %arrayidx2, align 2, !tbaa !3
  %inc = add nuw nsw i32 %i.04, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !5
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @look_up_and_add() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @r, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !3
  %2 = and i16 %1, 1023
  %3 = zext nneg i16 %2 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %3
  %4 = load i16, ptr %arrayidx1, align 2, !tbaa !3
  %arrayidx3 = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %5 = load i16, ptr %arrayidx3, align 2, !tbaa !3
  %mul = mul i16 %5, %4
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %6 = load i16, ptr %arrayidx5, align 2, !tbaa !3
  %add = add i16 %mul, %6
  store i16 %add, ptr %arrayidx5, align 2, !tbaa !3
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !7
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local i32 @sparse_dot() local_unnamed_addr #1 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i32 %add

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %total.05 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !3
  %conv = sext i16 %1 to i32
  %arrayidx1 = getelementptr inbounds [1024 x i8], ptr @slot, i20 0, i20 %0
  %2 = load i8, ptr %arrayidx1, align 1, !tbaa !0
  %3 = zext i8 %2 to i20
  %arrayidx2 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %3
  %4 = load i16, ptr %arrayidx2, align 2, !tbaa !3
  %conv3 = sext i16 %4 to i32
  %mul = mul nsw i32 %conv3, %conv
  %add = add nsw i32 %mul, %total.05
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !8
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @pick_rows() local_unnamed_addr #0 {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %entry, %for.cond.cleanup3
  %y.08 = phi i32 [ 0, %entry ], [ %inc10, %for.cond.cleanup3 ]
  %0 = trunc nuw i32 %y.08 to i20
  %arrayidx = getelementptr inbounds [1024 x i8], ptr @slot, i20 0, i20 %0
  %1 = load i8, ptr %arrayidx, align 1, !tbaa !0
  %2 = and i8 %1, 63
  %3 = zext nneg i8 %2 to i20
  br label %for.body4

for.cond.cleanup:                                 ; preds = %for.cond.cleanup3
  ret void

for.cond.cleanup3:                                ; preds = %for.body4
  %inc10 = add nuw nsw i32 %y.08, 1
  %exitcond9.not = icmp eq i32 %inc10, 64
  br i1 %exitcond9.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !9

for.body4:                                        ; preds = %for.cond1.preheader, %for.body4
  %x.07 = phi i32 [ 0, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %4 = trunc nuw i32 %x.07 to i20
  %arrayidx6 = getelementptr inbounds [64 x [64 x i16]], ptr @rows, i20 0, i20 %3, i20 %4
  %5 = load i16, ptr %arrayidx6, align 2, !tbaa !3
  %arrayidx8 = getelementptr inbounds [64 x [64 x i16]], ptr @grid, i20 0, i20 %0, i20 %4
  store i16 %5, ptr %arrayidx8, align 2, !tbaa !3
  %inc = add nuw nsw i32 %x.07, 1
  %exitcond.not = icmp eq i32 %inc, 64
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4, !llvm.loop !10
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @offset_from_memory() local_unnamed_addr #0 {
entry:
  %0 = load i8, ptr @slot, align 64, !tbaa !0
  %conv = zext i8 %0 to i32
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.04 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %add = add nuw nsw i32 %i.04, %conv
  %1 = trunc nuw i32 %add to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %1
  %2 = load i16, ptr %arrayidx, align 2, !tbaa !3
  %add3 = add i16 %2, 1
  %3 = trunc nuw i32 %i.04 to i20
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %3
  store i16 %add3, ptr %arrayidx5, align 2, !tbaa !3
  %inc = add nuw nsw i32 %i.04, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !11
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: read, inaccessiblemem: none)
define dso_local void @pick_array() local_unnamed_addr #2 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @s, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !3
  %cmp1 = icmp slt i16 %1, 0
  %cond = select i1 %cmp1, ptr @q, ptr @r
  %arrayidx3 = getelementptr inbounds i16, ptr %cond, i20 %0
  %2 = load i16, ptr %arrayidx3, align 2, !tbaa !3
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %2, ptr %arrayidx4, align 2, !tbaa !3
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !12
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @scatter() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.04 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.04 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !3
  %arrayidx1 = getelementptr inbounds [1024 x i8], ptr @slot, i20 0, i20 %0
  %2 = load i8, ptr %arrayidx1, align 1, !tbaa !0
  %3 = zext i8 %2 to i20
  %arrayidx2 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %3
  store i16 %1, ptr %arrayidx2, align 2, !tbaa !3
  %inc = add nuw nsw i32 %i.04, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !13
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @histogram() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.03 = phi i32 [ 0, %entry ], [ %inc2, %for.body ]
  %0 = trunc nuw i32 %i.03 to i20
  %arrayidx = getelementptr inbounds [1024 x i8], ptr @slot, i20 0, i20 %0
  %1 = load i8, ptr %arrayidx, align 1, !tbaa !0
  %2 = zext i8 %1 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx1, align 2, !tbaa !3
  %inc = add i16 %3, 1
  store i16 %inc, ptr %arrayidx1, align 2, !tbaa !3
  %inc2 = add nuw nsw i32 %i.03, 1
  %exitcond.not = icmp eq i32 %inc2, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !14
}

attributes #0 = { nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { nofree norecurse nosync nounwind memory(readwrite, argmem: read, inaccessiblemem: none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }

!0 = !{!1, !1, i64 0}
!1 = !{!"omnipotent char", !2, i64 0}
!2 = !{!"Simple C/C++ TBAA"}
!3 = !{!4, !4, i64 0}
!4 = !{!"short", !1, i64 0}
!5 = distinct !{!5, !6}
!6 = !{!"llvm.loop.mustprogress"}
!7 = distinct !{!7, !6}
!8 = distinct !{!8, !6}
!9 = distinct !{!9, !6}
!10 = distinct !{!10, !6}
!11 = distinct !{!11, !6}
!12 = distinct !{!12, !6}
!13 = distinct !{!13, !6}
!14 = distinct !{!14, !6}
