; A quantized logistic function: dequantize, compute in float, quantize.
; call: @sigmoid_i8(i8[1024], i8[1024], i32 1024)
source_filename = "sigmoid_i8.c"
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite)
define dso_local void @sigmoid_i8(ptr noalias nocapture noundef readonly %x, ptr noalias nocapture noundef writeonly %y, i32 noundef %n) local_unnamed_addr #0 {
entry:
  %cmp4 = icmp sgt i32 %n, 0
  br i1 %cmp4, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.body, %entry
  ret void

for.body:                                         ; preds = %entry, %for.body
  %i.05 = phi i32 [ %inc, %for.body ], [ 0, %entry ]
  %0 = trunc i32 %i.05 to i20
  %arrayidx = getelementptr inbounds i8, ptr %x, i20 %0
  %1 = load i8, ptr %arrayidx, align 1, !tbaa !0
  %conv1 = sitofp i8 %1 to float
  %mul = fmul float %conv1, -6.250000e-02
  %2 = tail call float @llvm.exp.f32(float %mul)
  %add = fadd float %2, 1.000000e+00
  %div = fdiv float 2.550000e+02, %add
  %add2 = fadd float %div, 5.000000e-01
  %conv3 = fptosi float %add2 to i32
  %3 = trunc i32 %conv3 to i8
  %conv4 = xor i8 %3, -128
  %arrayidx5 = getelementptr inbounds i8, ptr %y, i20 %0
  store i8 %conv4, ptr %arrayidx5, align 1, !tbaa !0
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, %n
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !3
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.exp.f32(float) #1

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!0 = !{!1, !1, i64 0}
!1 = !{!"omnipotent char", !2, i64 0}
!2 = !{!"Simple C/C++ TBAA"}
!3 = distinct !{!3, !4}
!4 = !{!"llvm.loop.mustprogress"}
