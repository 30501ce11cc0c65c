; A volatile vector stays whole. It is safe where its address is known to be aligned.
; RUN:
; HAS: load volatile <16 x i32>, ptr %from, align 32
target triple = "aie2"

define <16 x i32> @f(ptr align 32 %from) {
  %x = load volatile <16 x i32>, ptr %from, align 4
  ret <16 x i32> %x
}
