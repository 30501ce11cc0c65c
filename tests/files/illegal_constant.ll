; Only the operand is illegal here, and the summary still says why the function changed.
; RUN: --cost aie2
; SAYS: made legal: operand
define void @f(ptr %out) {
  store <4 x i16> <i16 1, i16 2, i16 3, i16 5>, ptr %out, align 8
  ret void
}
