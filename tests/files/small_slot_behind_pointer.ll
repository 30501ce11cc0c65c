; The pointer that comes back from memory may be to the 20-byte slot, so its load takes no whole word.
; RUN:
; LACKS: load <8 x i32>
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
declare void @choose(ptr, ptr)

define void @f(ptr %out, ptr %chosen, i32 %k) {
  %slot = alloca [5 x i32], align 4
  call void @choose(ptr %chosen, ptr %slot)
  %at = getelementptr i32, ptr %slot, i32 %k
  store i32 5, ptr %at
  %in = load ptr, ptr %chosen
  %x = load <5 x i32>, ptr %in, align 4
  %y = mul <5 x i32> %x, %x
  store <5 x i32> %y, ptr %out, align 4
  ret void
}
