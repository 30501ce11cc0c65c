target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
define void @f(ptr noalias %x, ptr noalias %t, ptr noalias %out) {
entry:
  br label %l
l:
  %i = phi i32 [0, %entry], [%n, %l]
  %px = getelementptr i32, ptr %x, i32 %i
  %pt = getelementptr i32, ptr %t, i32 %i
  %po = getelementptr float, ptr %out, i32 %i
  %v = load i32, ptr %px
  %w = and i32 %v, 1073741823
  store i32 %w, ptr %pt
  %f = load float, ptr %pt
  store float %f, ptr %po
  %n = add i32 %i, 1
  %c = icmp ult i32 %n, 64
  br i1 %c, label %l, label %e
e:
  ret void
}
