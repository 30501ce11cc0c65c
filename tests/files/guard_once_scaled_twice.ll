; bf16(x * s * g) with a float s, as in the second pass of RMS norm. Both products are rounded to float first.
; RUN: --cost aie2
; USES: moderate-scale-twice-narrow
; AT-MOST: 758 cycles

define void @normalize(ptr noalias align 64 %xs, ptr noalias align 64 %gs, ptr noalias align 64 %out, float %s) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds bfloat, ptr %xs, i32 %i
  %x = load bfloat, ptr %x.at
  %g.at = getelementptr inbounds bfloat, ptr %gs, i32 %i
  %g = load bfloat, ptr %g.at
  %x.wide = fpext bfloat %x to float
  %g.wide = fpext bfloat %g to float
  %scaled = fmul float %x.wide, %s
  %weighted = fmul float %scaled, %g.wide
  %narrow = fptrunc float %weighted to bfloat
  %out.at = getelementptr inbounds bfloat, ptr %out, i32 %i
  store bfloat %narrow, ptr %out.at
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, 1024
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
