; A product of two floats of 24 bits each.
; RUN: --cost aie2
; USES: moderate-product
; AT-MOST: 476 cycles
;
; RUN: --cost aie2p
; USES: moderate-product
; AT-MOST: 444 cycles

define void @multiply(ptr noalias align 64 %as, ptr noalias align 64 %bs, ptr noalias align 64 %out) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a.at = getelementptr inbounds float, ptr %as, i32 %i
  %a = load float, ptr %a.at
  %b.at = getelementptr inbounds float, ptr %bs, i32 %i
  %b = load float, ptr %b.at
  %product = fmul float %a, %b
  %out.at = getelementptr inbounds float, ptr %out, i32 %i
  store float %product, ptr %out.at
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, 256
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
