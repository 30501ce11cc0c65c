; out[i] = a[i] * b[i] in bf16, on buffers that may overlap, for a run-time count.
target triple = "aie2"

define void @hadamard_bf16(ptr %out, ptr %a, ptr %b, i32 %count) {
entry:
  %cmp7 = icmp sgt i32 %count, 0
  br i1 %cmp7, label %for.body, label %for.cond.cleanup

for.cond.cleanup:
  ret void

for.body:
  %i.08 = phi i32 [ %inc, %for.body ], [ 0, %entry ]
  %arrayidx = getelementptr inbounds bfloat, ptr %a, i32 %i.08
  %0 = load bfloat, ptr %arrayidx, align 2
  %arrayidx1 = getelementptr inbounds bfloat, ptr %b, i32 %i.08
  %1 = load bfloat, ptr %arrayidx1, align 2
  %mul = fmul bfloat %0, %1
  %arrayidx2 = getelementptr inbounds bfloat, ptr %out, i32 %i.08
  store bfloat %mul, ptr %arrayidx2, align 2
  %inc = add nuw nsw i32 %i.08, 1
  %exitcond.not = icmp eq i32 %inc, %count
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}
