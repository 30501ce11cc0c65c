; out[i] = a[i] + t * (b[i] - a[i]) on 512 floats.
target triple = "aie2"

define void @lerp_f32(ptr noalias %out, ptr %a, ptr %b, float %t) {
entry:
  br label %for.body

for.cond.cleanup:
  ret void

for.body:
  %i.010 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds float, ptr %a, i32 %i.010
  %0 = load float, ptr %arrayidx, align 4
  %arrayidx1 = getelementptr inbounds float, ptr %b, i32 %i.010
  %1 = load float, ptr %arrayidx1, align 4
  %sub = fsub float %1, %0
  %mul = fmul float %sub, %t
  %add = fadd float %0, %mul
  %arrayidx3 = getelementptr inbounds float, ptr %out, i32 %i.010
  store float %add, ptr %arrayidx3, align 4
  %inc = add nuw nsw i32 %i.010, 1
  %exitcond.not = icmp eq i32 %inc, 512
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}
