; Loops that look for one element.
source_filename = "searches.c"
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

@p = external dso_local local_unnamed_addr global [2112 x i16], align 64
@q = external dso_local local_unnamed_addr global [2112 x i16], align 64

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local i32 @first_largest() local_unnamed_addr #0 {
entry:
  %0 = load i16, ptr @p, align 64, !tbaa !0
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i32 %spec.select5

for.body:                                         ; preds = %entry, %for.body
  %i.08 = phi i32 [ 1, %entry ], [ %inc, %for.body ]
  %at.07 = phi i32 [ 0, %entry ], [ %spec.select5, %for.body ]
  %most.06 = phi i16 [ %0, %entry ], [ %spec.select, %for.body ]
  %1 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %1
  %2 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp2 = icmp sgt i16 %2, %most.06
  %spec.select = tail call i16 @llvm.smax.i16(i16 %2, i16 %most.06)
  %spec.select5 = select i1 %cmp2, i32 %i.08, i32 %at.07
  %inc = add nuw nsw i32 %i.08, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !4
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local i32 @last_smallest() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  %conv5 = sext i16 %spec.select to i32
  %add = add nsw i32 %spec.select6, %conv5
  ret i32 %add

for.body:                                         ; preds = %entry, %for.body
  %i.09 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %at.08 = phi i32 [ -1, %entry ], [ %spec.select6, %for.body ]
  %least.07 = phi i16 [ 32767, %entry ], [ %spec.select, %for.body ]
  %0 = trunc nuw i32 %i.09 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp2.not = icmp sgt i16 %1, %least.07
  %spec.select = tail call i16 @llvm.smin.i16(i16 %1, i16 %least.07)
  %spec.select6 = select i1 %cmp2.not, i32 %at.08, i32 %i.09
  %inc = add nuw nsw i32 %i.09, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !6
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local i32 @largest_by_index() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i32 %spec.select

for.body:                                         ; preds = %entry, %for.body
  %i.06 = phi i32 [ 1, %entry ], [ %inc, %for.body ]
  %at.05 = phi i32 [ 0, %entry ], [ %spec.select, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = trunc i32 %at.05 to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %cmp3 = icmp sgt i16 %1, %3
  %spec.select = select i1 %cmp3, i32 %i.06, i32 %at.05
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !7
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local i32 @nearest(i16 noundef signext %key) local_unnamed_addr #0 {
entry:
  %conv1 = sext i16 %key to i32
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i32 %spec.select

for.body:                                         ; preds = %entry, %for.body
  %best.08 = phi i32 [ 1048576, %entry ], [ %spec.select5, %for.body ]
  %i.07 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %at.06 = phi i32 [ 0, %entry ], [ %spec.select, %for.body ]
  %0 = trunc nuw i32 %i.07 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %conv = sext i16 %1 to i32
  %sub = sub nsw i32 %conv, %conv1
  %2 = tail call i32 @llvm.abs.i32(i32 %sub, i1 true)
  %cmp2 = icmp slt i32 %2, %best.08
  %spec.select = select i1 %cmp2, i32 %i.07, i32 %at.06
  %spec.select5 = tail call i32 @llvm.smin.i32(i32 %2, i32 %best.08)
  %inc = add nuw nsw i32 %i.07, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !8
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.abs.i32(i32, i1 immarg) #1

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local signext i16 @value_at_largest() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret i16 %value.1

for.body:                                         ; preds = %entry, %for.inc
  %i.07 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %value.06 = phi i16 [ 0, %entry ], [ %value.1, %for.inc ]
  %most.05 = phi i16 [ -32768, %entry ], [ %most.1, %for.inc ]
  %0 = trunc nuw i32 %i.07 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp2 = icmp sgt i16 %1, %most.05
  br i1 %cmp2, label %if.then, label %for.inc

if.then:                                          ; preds = %for.body
  %arrayidx5 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx5, align 2, !tbaa !0
  br label %for.inc

for.inc:                                          ; preds = %for.body, %if.then
  %most.1 = phi i16 [ %1, %if.then ], [ %most.05, %for.body ]
  %value.1 = phi i16 [ %2, %if.then ], [ %value.06, %for.body ]
  %inc = add nuw nsw i32 %i.07, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !9
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local i32 @last_negative() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i32 %spec.select

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %at.04 = phi i32 [ -1, %entry ], [ %spec.select, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp1 = icmp slt i16 %1, 0
  %spec.select = select i1 %cmp1, i32 %i.05, i32 %at.04
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !10
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local signext i16 @last_flagged_value() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret i16 %value.1

for.body:                                         ; preds = %entry, %for.inc
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %value.04 = phi i16 [ 0, %entry ], [ %value.1, %for.inc ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %2 = and i16 %1, 1
  %tobool.not = icmp eq i16 %2, 0
  br i1 %tobool.not, label %for.inc, label %if.then

if.then:                                          ; preds = %for.body
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %3 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  br label %for.inc

for.inc:                                          ; preds = %for.body, %if.then
  %value.1 = phi i16 [ %3, %if.then ], [ %value.04, %for.body ]
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !11
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local range(i32 0, 2) i32 @any_negative() local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  ret i32 %spec.select

for.body:                                         ; preds = %entry, %for.body
  %i.04 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %found.03 = phi i32 [ 0, %entry ], [ %spec.select, %for.body ]
  %0 = trunc nuw i32 %i.04 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp1 = icmp slt i16 %1, 0
  %spec.select = select i1 %cmp1, i32 1, i32 %found.03
  %inc = add nuw nsw i32 %i.04, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !12
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local i32 @first_equal(i16 noundef signext %key) local_unnamed_addr #0 {
entry:
  br label %for.body

for.body:                                         ; preds = %entry, %for.inc
  %i.04 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %0 = trunc nuw i32 %i.04 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp2 = icmp eq i16 %1, %key
  br i1 %cmp2, label %cleanup, label %for.inc

for.inc:                                          ; preds = %for.body
  %inc = add nuw nsw i32 %i.04, 1
  %exitcond = icmp eq i32 %inc, 1024
  br i1 %exitcond, label %cleanup, label %for.body, !llvm.loop !13

cleanup:                                          ; preds = %for.body, %for.inc
  %spec.select = phi i32 [ -1, %for.inc ], [ %i.04, %for.body ]
  ret i32 %spec.select
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local i32 @first_difference() local_unnamed_addr #0 {
entry:
  br label %land.rhs

land.rhs:                                         ; preds = %entry, %while.body
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %while.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %2 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %cmp3 = icmp eq i16 %1, %2
  br i1 %cmp3, label %while.body, label %while.end

while.body:                                       ; preds = %land.rhs
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %while.end, label %land.rhs, !llvm.loop !14

while.end:                                        ; preds = %while.body, %land.rhs
  %i.0.lcssa = phi i32 [ 1024, %while.body ], [ %i.05, %land.rhs ]
  ret i32 %i.0.lcssa
}

; Function Attrs: nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none)
define dso_local range(i32 0, 2) i32 @is_sorted() local_unnamed_addr #0 {
entry:
  br label %for.cond

for.cond:                                         ; preds = %for.body, %entry
  %i.0 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %exitcond = icmp eq i32 %i.0, 1024
  br i1 %exitcond, label %cleanup, label %for.body

for.body:                                         ; preds = %for.cond
  %0 = trunc nuw i32 %i.0 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %add = add nuw nsw i32 %i.0, 1
  %2 = trunc nuw i32 %add to i20
  %arrayidx1 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %2
  %3 = load i16, ptr %arrayidx1, align 2, !tbaa !0
  %cmp3 = icmp sgt i16 %1, %3
  br i1 %cmp3, label %cleanup, label %for.cond, !llvm.loop !15

cleanup:                                          ; preds = %for.body, %for.cond
  %cmp = icmp ugt i32 %i.0, 1023
  %spec.select = zext i1 %cmp to i32
  ret i32 %spec.select
}

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none)
define dso_local void @copy_until_zero() local_unnamed_addr #2 {
entry:
  br label %for.body

for.body:                                         ; preds = %entry, %if.end
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %if.end ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds [2112 x i16], ptr @q, i20 0, i20 %0
  %1 = load i16, ptr %arrayidx, align 2, !tbaa !0
  %cmp1 = icmp eq i16 %1, 0
  br i1 %cmp1, label %cleanup, label %if.end

if.end:                                           ; preds = %for.body
  %arrayidx4 = getelementptr inbounds [2112 x i16], ptr @p, i20 0, i20 %0
  store i16 %1, ptr %arrayidx4, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %cleanup, label %for.body, !llvm.loop !16

cleanup:                                          ; preds = %for.body, %if.end
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i16 @llvm.smax.i16(i16, i16) #3

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i16 @llvm.smin.i16(i16, i16) #3

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #3

attributes #0 = { nofree norecurse nosync nounwind memory(read, argmem: none, inaccessiblemem: none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nofree norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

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
