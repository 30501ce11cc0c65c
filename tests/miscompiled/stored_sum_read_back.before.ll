target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
define void @f(ptr noalias %a, ptr noalias %p) {
entry:
  br label %l
l:
  %i = phi i32 [0, %entry], [%n, %l]
  %s = phi i32 [0, %entry], [%s2, %l]
  %pa = getelementptr i32, ptr %a, i32 %i
  %v = load i32, ptr %pa
  %t = load i32, ptr %p
  %u = xor i32 %v, %t
  %s2 = add i32 %s, %u
  store i32 %s2, ptr %p
  %n = add i32 %i, 1
  %c = icmp ult i32 %n, 256
  br i1 %c, label %l, label %e
e:
  ret void
}
