; A vector needs its alignment inside a struct or an array too.
; RUN:
; LACKS: load %pair
; LACKS: store %pair
; LACKS: store <{
target triple = "aie2"

%pair = type { i32, [2 x <8 x i32>] }

define void @copy(ptr noalias %from, ptr noalias %to) {
  %x = load %pair, ptr %from, align 4
  store %pair %x, ptr %to, align 4
  ret void
}

; The struct is aligned, but its vector is not.
define void @packed(ptr align 32 %to, <8 x i32> %v) {
  %x = insertvalue <{ i32, <8 x i32> }> zeroinitializer, <8 x i32> %v, 1
  store <{ i32, <8 x i32> }> %x, ptr %to, align 32
  ret void
}
