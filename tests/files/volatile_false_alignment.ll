; One of these two addresses is misaligned, and a volatile access cannot be split.
; RUN:
; FAILS: misaligned
target triple = "aie2"

define void @f(ptr %p) {
  %x = load volatile <8 x i32>, ptr %p
  %q = getelementptr i8, ptr %p, i32 40
  store volatile <8 x i32> %x, ptr %q
  ret void
}
