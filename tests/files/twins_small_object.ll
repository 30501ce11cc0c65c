; Loads may be widened past the end of an external buffer, but not of a defined one, so these two are no twins.
; RUN:
; COUNT: 2 load <8 x i32>
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
@u = external global [6 x i32], align 4
@t = global [6 x i32] zeroinitializer, align 4
define void @gu(ptr noalias align 32 %out, i32 %k, i32 %v) {
  %p = getelementptr inbounds [6 x i32], ptr @u, i32 0, i32 %k
  store i32 %v, ptr %p, align 4
  %x = load <6 x i32>, ptr @u, align 4
  %y = mul <6 x i32> %x, %x
  store <6 x i32> %y, ptr %out, align 32
  ret void
}
define void @gt(ptr noalias align 32 %out, i32 %k, i32 %v) {
  %p = getelementptr inbounds [6 x i32], ptr @t, i32 0, i32 %k
  store i32 %v, ptr %p, align 4
  %x = load <6 x i32>, ptr @t, align 4
  %y = mul <6 x i32> %x, %x
  store <6 x i32> %y, ptr %out, align 32
  ret void
}
