; A plan turns this loop round, so it needs the trip count at the width of %t.
; RUN: --cost aie2
; SAYS: vectorized, 32 lanes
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
