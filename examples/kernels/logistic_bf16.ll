; out[i] = 1 / (1 + exp(-x[i])) on 256 bf16 values, computed in float.
target triple = "aie2"

define void @logistic_bf16(ptr noalias %out, ptr %x) {
entry:
  br label %for.body

for.cond.cleanup:
  ret void

for.body:
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds bfloat, ptr %x, i32 %i.06
  %0 = load bfloat, ptr %arrayidx, align 2
  %conv = fpext bfloat %0 to float
  %fneg = fneg float %conv
  %1 = tail call float @llvm.exp.f32(float %fneg)
  %add = fadd float %1, 1.000000e+00
  %div = fdiv float 1.000000e+00, %add
  %conv1 = fptrunc float %div to bfloat
  %arrayidx2 = getelementptr inbounds bfloat, ptr %out, i32 %i.06
  store bfloat %conv1, ptr %arrayidx2, align 2
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 256
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}

declare float @llvm.exp.f32(float)
