; The buffers may overlap, and finding out would take longer than the stores.
; RUN: --cost aie2
; LACKS: ptrtoint
define void @two_stores(ptr align 64 %p, ptr align 64 %q) {
  store <16 x i32> splat (i32 1), ptr %p, align 64
  store <3 x i8> <i8 5, i8 7, i8 9>, ptr %q, align 64
  ret void
}
