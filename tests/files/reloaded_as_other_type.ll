; The load reads the bits that this trip has just stored, not what was there before the loop.
; RUN: --cost aie2
; SAYS: vectorized, 16 lanes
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
