; Lanes that are taken from a load after a store must not be loaded after it.
; RUN: --cost aie2 --rewrite-all
; USES: narrow-load
define i32 @f(ptr align 32 %p, ptr %q) {
  %old = load <16 x i32>, ptr %p, align 32
  store i32 7, ptr %q
  %lane = extractelement <16 x i32> %old, i32 5
  ret i32 %lane
}
