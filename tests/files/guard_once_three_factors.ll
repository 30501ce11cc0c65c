; x * g * r, with both roundings to float, at a run-time length and any address.
; RUN: --cost aie2
; USES: moderate-scale-product-narrow
; AT-MOST: 1312 cycles
;
; RUN: --cost aie2p
; SAYS: fastest on zeros and magnitudes
; AT-MOST: 1918 cycles

define void @normalize(ptr noalias %xs, ptr noalias %gs, ptr noalias %ys, float %r, i32 %n) {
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
  %weighted = fmul float %x.wide, %g.wide
  %product = fmul float %weighted, %r
  %narrow = fptrunc float %product to bfloat
  %y.at = getelementptr inbounds bfloat, ptr %ys, i32 %i
  store bfloat %narrow, ptr %y.at
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
