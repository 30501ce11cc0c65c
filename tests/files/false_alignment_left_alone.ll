; The load's natural alignment cannot be true, and the function cannot be rewritten.
; RUN:
; FAILS: states an `align` that its address arithmetic contradicts
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
@buffer = external global [64 x i32]
declare void @next(ptr)

define void @f(ptr %out) {
  %in = getelementptr i32, ptr @buffer, i32 1
  %x = load <16 x i32>, ptr %in
  store <16 x i32> %x, ptr %out
  musttail call void @next(ptr %out)
  ret void
}
