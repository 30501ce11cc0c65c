; Each trip reads the sum that the one before it stored, so the terms are not independent.
; RUN: --cost aie2
; SAYS: to hold a running value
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
