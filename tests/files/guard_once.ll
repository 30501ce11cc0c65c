; y = a * x + y with float temporaries, in place. One pass tests the inputs, and the sum then takes two multiplier steps.
; RUN: --cost aie2
; USES: moderate-two-products-narrow
; SAYS: fastest on zeros and magnitudes from 2^-44 to 2^44
; AT-MOST: 469 cycles
;
; RUN: --cost aie2p
; SAYS: fastest on zeros and magnitudes
; AT-MOST: 1081 cycles
;
; RUN: --cost aie2p --disable guard-once
; SLOWER: 4

define void @axpy(ptr noalias align 64 %xs, ptr noalias align 64 %ys, bfloat %a) {
entry:
  %a.wide = fpext bfloat %a to float
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr inbounds bfloat, ptr %xs, i32 %i
  %x = load bfloat, ptr %x.at
  %y.at = getelementptr inbounds bfloat, ptr %ys, i32 %i
  %y = load bfloat, ptr %y.at
  %x.wide = fpext bfloat %x to float
  %y.wide = fpext bfloat %y to float
  %product = fmul float %a.wide, %x.wide
  %sum = fadd float %product, %y.wide
  %narrow = fptrunc float %sum to bfloat
  store bfloat %narrow, ptr %y.at
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, 1024
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
