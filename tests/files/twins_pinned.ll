; The functions read alike, but only the second global lives in registers, where the store changes what was loaded.
; RUN: --cost genx
@plain = internal global <8 x i32> zeroinitializer, align 32
@pinned = internal global <8 x i32> zeroinitializer, align 32 #0

define <8 x i32> @swap_plain(<8 x i32> %x) {
  %old = load volatile <8 x i32>, <8 x i32>* @plain
  %sum = add <8 x i32> %old, %x
  %same = add <8 x i32> %sum, zeroinitializer
  store volatile <8 x i32> %x, <8 x i32>* @plain
  %result = sub <8 x i32> %same, %x
  ret <8 x i32> %result
}

define <8 x i32> @swap_pinned(<8 x i32> %x) {
  %old = load volatile <8 x i32>, <8 x i32>* @pinned
  %sum = add <8 x i32> %old, %x
  %same = add <8 x i32> %sum, zeroinitializer
  store volatile <8 x i32> %x, <8 x i32>* @pinned
  %result = sub <8 x i32> %same, %x
  ret <8 x i32> %result
}

attributes #0 = { "genx_volatile" }
