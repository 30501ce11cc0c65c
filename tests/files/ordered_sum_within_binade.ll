; A strict sum of squares takes in most tiles at once. Squares of bf16 are short, so many lie halfway between two steps.
; RUN: --cost aie2
; SAYS: added in order
; HAS: @llvm.aie2.add.accfloat
; AT-MOST: 9883 cycles
;
; RUN: --cost aie2p
; HAS: accfloat.add
; AT-MOST: 10197 cycles

define void @sum_squares(ptr noalias align 64 %xs, ptr noalias align 64 %total) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %at = getelementptr inbounds bfloat, ptr %xs, i32 %i
  %x = load bfloat, ptr %at
  %wide = fpext bfloat %x to float
  %square = fmul float %wide, %wide
  %sum.next = fadd float %sum, %square
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, 1024
  br i1 %done, label %exit, label %loop

exit:
  store float %sum.next, ptr %total
  ret void
}
