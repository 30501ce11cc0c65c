; RUN:
; HAS: insertelement <8 x i16> zeroinitializer
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
; call: @f(i16[8], i16[8], i32 0)
define i16 @f(ptr %a, ptr %b, i32 %k) {
e:
  %x = load i16, ptr %a
  %v = insertelement <8 x i16> poison, i16 %x, i64 0
  %c = icmp ne i32 %k, 0
  br i1 %c, label %t, label %j
t:
  %w = insertelement <8 x i16> %v, i16 5, i64 1
  br label %j
j:
  %p = phi <8 x i16> [%v, %e], [%w, %t]
  %y = load <8 x i16>, ptr %b, align 16
  %z = xor <8 x i16> %p, %y
  store <8 x i16> %z, ptr %b, align 16
  ret i16 0
}
