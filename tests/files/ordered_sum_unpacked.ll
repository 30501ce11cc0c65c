; A sum in strict order stays unpacked for a tile of terms. It starts from a loaded value, which may be -0,
; and has a tail.
; RUN: --cost aie2
; HAS: @llvm.ctlz.i32
; SAYS: added in order
; AT-MOST: 4509 cycles
;
; RUN: --cost aie2p
; SAYS: added in order
; AT-MOST: 4494 cycles

define void @sum_floats(ptr noalias align 64 %terms, ptr noalias align 64 %total) {
entry:
  %start = load float, ptr %total
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ %start, %entry ], [ %sum.next, %loop ]
  %at = getelementptr inbounds float, ptr %terms, i32 %i
  %term = load float, ptr %at
  %sum.next = fadd float %sum, %term
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, 135
  br i1 %done, label %exit, label %loop

exit:
  store float %sum.next, ptr %total
  ret void
}
