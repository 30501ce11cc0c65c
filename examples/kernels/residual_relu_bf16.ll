; x[i] = max(x[i] + skip[i], 0) on 1,024 bf16 values.
target triple = "aie2"

define void @residual_relu_bf16(ptr noalias %x, ptr noalias %skip) {
entry:
  br label %for.body

for.cond.cleanup:
  ret void

for.body:
  %i.010 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds bfloat, ptr %x, i32 %i.010
  %0 = load bfloat, ptr %arrayidx, align 2
  %arrayidx1 = getelementptr inbounds bfloat, ptr %skip, i32 %i.010
  %1 = load bfloat, ptr %arrayidx1, align 2
  %add = fadd bfloat %0, %1
  %cmp2 = fcmp ogt bfloat %add, 0xR0000
  %cond = select i1 %cmp2, bfloat %add, bfloat 0xR0000
  store bfloat %cond, ptr %arrayidx, align 2
  %inc = add nuw nsw i32 %i.010, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}
