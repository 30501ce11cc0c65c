; out[i] = scale * weights[i], from 1,024 bytes to bf16.
target triple = "aie2"

define void @dequantize_i8(ptr noalias %out, ptr %weights, bfloat %scale) {
entry:
  br label %for.body

for.cond.cleanup:
  ret void

for.body:
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds i8, ptr %weights, i32 %i.05
  %0 = load i8, ptr %arrayidx, align 1
  %conv = sitofp i8 %0 to bfloat
  %mul = fmul bfloat %conv, %scale
  %arrayidx1 = getelementptr inbounds bfloat, ptr %out, i32 %i.05
  store bfloat %mul, ptr %arrayidx1, align 2
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}
