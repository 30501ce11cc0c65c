; clang spells `sum += d * d` as fmuladd. The squares are vectorized all the same, and only the sum is scalar.
; RUN:
; SAYS: its terms are vectorized
; LACKS: __mulsf3
; AT-MOST: 6361 cycles
target triple = "aie2"

define float @spread(ptr align 32 %xs, float %mean) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %at = getelementptr inbounds float, ptr %xs, i32 %i
  %x = load float, ptr %at
  %d = fsub float %x, %mean
  %sum.next = call float @llvm.fmuladd.f32(float %d, float %d, float %sum)
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, 256
  br i1 %done, label %exit, label %loop

exit:
  ret float %sum.next
}

declare float @llvm.fmuladd.f32(float, float, float)
