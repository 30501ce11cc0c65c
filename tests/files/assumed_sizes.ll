; Before and after are estimated at the same sizes, and the summary states them.
; RUN: --extractor greedy --assume m=64 --assume k=32 --assume n=64
; SAYS: assuming %m = 64, %k = 32, %n = 64
; SAYS: vectorized in 4x8x8 matrix products
; RUN: --extractor greedy --set assumed_trips=128
; SAYS: assuming %m = 128, %k = 128, %n = 128
; SLOWER: 8
; RUN: --extractor greedy --assume m=3 --assume k=5 --assume n=3
; SAYS: not vectorized
; RUN: --assume rows=4
; FAILS: no integer argument has that name; the module has k, m, n
; RUN: --assume m=5000000000
; FAILS: it does not fit the i32 of @gemm_rt_i8
; RUN: --disable vectorize-joint
; SAYS: not vectorized: vectorization is disabled
source_filename = "gemm_rt_i8.c"
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

define dso_local void @gemm_rt_i8(ptr noalias nocapture noundef readonly %a, ptr noalias nocapture noundef readonly %b, ptr noalias nocapture noundef writeonly %c, i32 noundef %m, i32 noundef %k, i32 noundef %n) local_unnamed_addr #0 {
entry:
  %cmp19 = icmp sgt i32 %m, 0
  br i1 %cmp19, label %for.cond1.preheader.lr.ph, label %for.cond.cleanup

for.cond1.preheader.lr.ph:                        ; preds = %entry
  %cmp217 = icmp sgt i32 %n, 0
  %cmp614 = icmp sgt i32 %k, 0
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %for.cond1.preheader.lr.ph, %for.cond.cleanup3
  %i.020 = phi i32 [ 0, %for.cond1.preheader.lr.ph ], [ %inc22, %for.cond.cleanup3 ]
  br i1 %cmp217, label %for.cond5.preheader.lr.ph, label %for.cond.cleanup3

for.cond5.preheader.lr.ph:                        ; preds = %for.cond1.preheader
  %mul = mul nsw i32 %i.020, %k
  %mul15 = mul nuw nsw i32 %i.020, %n
  br label %for.cond5.preheader

for.cond.cleanup:                                 ; preds = %for.cond.cleanup3, %entry
  ret void

for.cond5.preheader:                              ; preds = %for.cond5.preheader.lr.ph, %for.cond.cleanup7
  %j.018 = phi i32 [ 0, %for.cond5.preheader.lr.ph ], [ %inc19, %for.cond.cleanup7 ]
  br i1 %cmp614, label %for.body8, label %for.cond.cleanup7

for.cond.cleanup3:                                ; preds = %for.cond.cleanup7, %for.cond1.preheader
  %inc22 = add nuw nsw i32 %i.020, 1
  %exitcond22.not = icmp eq i32 %inc22, %m
  br i1 %exitcond22.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !0

for.cond.cleanup7:                                ; preds = %for.body8, %for.cond5.preheader
  %acc.0.lcssa = phi i32 [ 0, %for.cond5.preheader ], [ %add14, %for.body8 ]
  %add16 = add nuw nsw i32 %j.018, %mul15
  %0 = trunc i32 %add16 to i20
  %arrayidx17 = getelementptr inbounds i32, ptr %c, i20 %0
  store i32 %acc.0.lcssa, ptr %arrayidx17, align 4, !tbaa !2
  %inc19 = add nuw nsw i32 %j.018, 1
  %exitcond21.not = icmp eq i32 %inc19, %n
  br i1 %exitcond21.not, label %for.cond.cleanup3, label %for.cond5.preheader, !llvm.loop !6

for.body8:                                        ; preds = %for.cond5.preheader, %for.body8
  %p.016 = phi i32 [ %inc, %for.body8 ], [ 0, %for.cond5.preheader ]
  %acc.015 = phi i32 [ %add14, %for.body8 ], [ 0, %for.cond5.preheader ]
  %add = add nuw nsw i32 %p.016, %mul
  %1 = trunc i32 %add to i20
  %arrayidx = getelementptr inbounds i8, ptr %a, i20 %1
  %2 = load i8, ptr %arrayidx, align 1, !tbaa !7
  %conv = sext i8 %2 to i32
  %mul9 = mul nuw nsw i32 %p.016, %n
  %add10 = add nuw nsw i32 %mul9, %j.018
  %3 = trunc i32 %add10 to i20
  %arrayidx11 = getelementptr inbounds i8, ptr %b, i20 %3
  %4 = load i8, ptr %arrayidx11, align 1, !tbaa !7
  %conv12 = sext i8 %4 to i32
  %mul13 = mul nsw i32 %conv12, %conv
  %add14 = add nsw i32 %mul13, %acc.015
  %inc = add nuw nsw i32 %p.016, 1
  %exitcond.not = icmp eq i32 %inc, %k
  br i1 %exitcond.not, label %for.cond.cleanup7, label %for.body8, !llvm.loop !8
}

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
!2 = !{!3, !3, i64 0}
!3 = !{!"int", !4, i64 0}
!4 = !{!"omnipotent char", !5, i64 0}
!5 = !{!"Simple C/C++ TBAA"}
!6 = distinct !{!6, !1}
!7 = !{!4, !4, i64 0}
!8 = distinct !{!8, !1}
