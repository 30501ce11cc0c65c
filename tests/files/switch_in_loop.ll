; A switch on an argument moves out of the loop.
; RUN:
; SAYS: vectorized, 32 lanes
; AT-MOST: 115 cycles
source_filename = "slow_switch_in_loop.c"
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

define dso_local void @combine(ptr noalias nocapture noundef readonly %a, ptr noalias nocapture noundef readonly %b, ptr noalias nocapture noundef writeonly %out, i32 noundef %op) local_unnamed_addr #0 {
entry:
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.inc
  ret void

for.body:                                         ; preds = %entry, %for.inc
  %i.071 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %arrayidx32 = getelementptr inbounds i16, ptr %a, i32 %i.071
  %0 = load i16, ptr %arrayidx32, align 2, !tbaa !6
  %arrayidx34 = getelementptr inbounds i16, ptr %b, i32 %i.071
  %1 = load i16, ptr %arrayidx34, align 2, !tbaa !6
  %arrayidx37 = getelementptr inbounds i16, ptr %out, i32 %i.071
  switch i32 %op, label %sw.default [
    i32 0, label %sw.bb
    i32 1, label %sw.bb5
    i32 2, label %sw.bb12
    i32 3, label %sw.bb19
  ]

sw.bb:                                            ; preds = %for.body
  %add = add i16 %1, %0
  br label %for.inc

sw.bb5:                                           ; preds = %for.body
  %sub = sub i16 %0, %1
  br label %for.inc

sw.bb12:                                          ; preds = %for.body
  %mul = mul i16 %1, %0
  br label %for.inc

sw.bb19:                                          ; preds = %for.body
  %. = tail call i16 @llvm.smax.i16(i16 %0, i16 %1)
  br label %for.inc

sw.default:                                       ; preds = %for.body
  %xor70 = xor i16 %1, %0
  br label %for.inc

for.inc:                                          ; preds = %sw.bb, %sw.bb5, %sw.bb12, %sw.bb19, %sw.default
  %add.sink = phi i16 [ %add, %sw.bb ], [ %sub, %sw.bb5 ], [ %mul, %sw.bb12 ], [ %., %sw.bb19 ], [ %xor70, %sw.default ]
  store i16 %add.sink, ptr %arrayidx37, align 2, !tbaa !6
  %inc = add nuw nsw i32 %i.071, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !10
}

declare i16 @llvm.smax.i16(i16, i16) #1

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!6 = !{!7, !7, i64 0}
!7 = !{!"short", !8, i64 0}
!8 = !{!"omnipotent char", !9, i64 0}
!9 = !{!"Simple C/C++ TBAA"}
!10 = distinct !{!10, !11, !12}
!11 = !{!"llvm.loop.mustprogress"}
!12 = !{!"llvm.loop.unroll.disable"}
