; The rounding moves ahead of the ReLU, so the sum needs only the recipe for a bf16 result.
; RUN: --cost aie2
; USES: moderate-two-products-narrow
; AT-MOST: 500 cycles

define void @biased_relu(ptr noalias align 64 %xs, ptr noalias align 64 %ys, bfloat %a) {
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
  %is_positive = fcmp ogt float %sum, 0.0
  %kept = select i1 %is_positive, float %sum, float 0.0
  %narrow = fptrunc float %kept to bfloat
  store bfloat %narrow, ptr %y.at
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, 1024
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
