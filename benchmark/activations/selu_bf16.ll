; SELU, on n bf16 values, computed in float.
; call: @selu_bf16(bf16[1024], bf16[1024], i32 1024)
source_filename = "selu_bf16.c"
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

; Function Attrs: nofree nosync nounwind memory(argmem: readwrite)
define dso_local void @selu_bf16(ptr noalias nocapture noundef readonly %x, ptr noalias nocapture noundef writeonly %y, i32 noundef %n) local_unnamed_addr #0 {
entry:
  %cmp6 = icmp sgt i32 %n, 0
  br i1 %cmp6, label %for.body, label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %cond.end, %entry
  ret void

for.body:                                         ; preds = %entry, %cond.end
  %i.07 = phi i32 [ %inc, %cond.end ], [ 0, %entry ]
  %0 = trunc i32 %i.07 to i20
  %arrayidx = getelementptr inbounds bfloat, ptr %x, i20 %0
  %1 = load bfloat, ptr %arrayidx, align 2, !tbaa !0
  %conv = fpext bfloat %1 to float
  %cmp1 = fcmp ogt bfloat %1, 0xR0000
  br i1 %cmp1, label %cond.end, label %cond.false

cond.false:                                       ; preds = %for.body
  %call = tail call float @expm1f(float noundef %conv) #2
  %mul = fmul float %call, 0x3FFAC5AFA0000000
  br label %cond.end

cond.end:                                         ; preds = %for.body, %cond.false
  %cond = phi float [ %mul, %cond.false ], [ %conv, %for.body ]
  %mul3 = fmul float %cond, 0x3FF0CFABE0000000
  %conv4 = fptrunc float %mul3 to bfloat
  %arrayidx5 = getelementptr inbounds bfloat, ptr %y, i20 %0
  store bfloat %conv4, ptr %arrayidx5, align 2, !tbaa !0
  %inc = add nuw nsw i32 %i.07, 1
  %exitcond.not = icmp eq i32 %inc, %n
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !4
}

; Function Attrs: mustprogress nofree nosync nounwind willreturn memory(none)
declare dso_local float @expm1f(float noundef) local_unnamed_addr #1

attributes #0 = { nofree nosync nounwind memory(argmem: readwrite) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { mustprogress nofree nosync nounwind willreturn memory(none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { nounwind willreturn memory(none) "no-builtin-memcpy" "no-builtin-memmove" "no-builtin-memset" }

!0 = !{!1, !1, i64 0}
!1 = !{!"__bf16", !2, i64 0}
!2 = !{!"omnipotent char", !3, i64 0}
!3 = !{!"Simple C/C++ TBAA"}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.mustprogress"}
