; Gemma's cap on logits, on n bf16 values, computed in float.
; call: @soft_cap_bf16(bf16[1024], bf16[1024], i32 1024)
source_filename = "soft_cap_bf16.c"
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite)
define dso_local void @soft_cap_bf16(ptr noalias nocapture noundef readonly %x, ptr noalias nocapture noundef writeonly %y, i32 noundef %n) local_unnamed_addr #0 {
entry:
  %cmp4 = icmp sgt i32 %n, 0
  br i1 %cmp4, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.body, %entry
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ %inc, %for.body ], [ 0, %entry ]
  %0 = trunc i32 %i.05 to i20
  %arrayidx = getelementptr inbounds bfloat, ptr %x, i20 %0
  %1 = load bfloat, ptr %arrayidx, align 2, !tbaa !0
  %conv = fpext bfloat %1 to float
  %div = fdiv float %conv, 3.000000e+01
  %2 = tail call float @llvm.tanh.f32(float %div)
  %mul = fmul float %2, 3.000000e+01
  %conv1 = fptrunc float %mul to bfloat
  %arrayidx2 = getelementptr inbounds bfloat, ptr %y, i20 %0
  store bfloat %conv1, ptr %arrayidx2, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, %n
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !4
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.tanh.f32(float) #1

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!0 = !{!1, !1, i64 0}
!1 = !{!"__bf16", !2, i64 0}
!2 = !{!"omnipotent char", !3, i64 0}
!3 = !{!"Simple C/C++ TBAA"}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.mustprogress"}
