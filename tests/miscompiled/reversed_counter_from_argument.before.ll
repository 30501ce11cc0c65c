target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
define void @f(ptr align 32 %a, i64 %start, i32 %hi) {
en:
  %end = zext i32 %hi to i64
  br label %l
l:
  %t = phi i64 [%start, %en], [%tn, %l]
  %j = phi i32 [63, %en], [%jn, %l]
  %q = getelementptr i32, ptr %a, i32 %j
  %h = lshr i64 %t, 16
  %v = trunc i64 %h to i32
  store i32 %v, ptr %q
  %jn = add i32 %j, -1
  %tn = add nuw nsw i64 %t, 1
  %c = icmp ne i64 %tn, %end
  br i1 %c, label %l, label %e
e:
  ret void
}
