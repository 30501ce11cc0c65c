; With one trip the stride is never used, and may be poison.
; RUN: --extractor greedy
; HAS: freeze
; SAYS: vectorized
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"
define void @f(ptr noalias %x, ptr noalias %y, i32 %n, i32 %a) {
e: %s = shl i32 64, %a
 br label %l
l: %p = phi ptr [%x,%e],[%p1,%j]
 %i = phi i32 [0,%e],[%i1,%j]
 br label %m
m: %k = phi i32 [0,%l],[%k1,%m]
 %q = getelementptr i16, ptr %p, i32 %k
 %v = load i16, ptr %q
 %w = add i16 %v, 3
 %t = shl i32 %i, 6
 %u = add i32 %t, %k
 %r = getelementptr i16, ptr %y, i32 %u
 store i16 %w, ptr %r
 %k1 = add i32 %k, 1
 %c = icmp eq i32 %k1, 64
 br i1 %c, label %j, label %m
j: %p1 = getelementptr i16, ptr %p, i32 %s
 %i1 = add i32 %i, 1
 %d = icmp eq i32 %i1, %n
 br i1 %d, label %o, label %l
o: ret void
}
