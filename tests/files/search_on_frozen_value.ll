; A frozen value may differ when its trip is run again, so this search keeps its early exit.
; RUN:
; SAYS: more than one exit
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"
define i32 @f(ptr dereferenceable(512) %x, ptr dereferenceable(512) %y) {
e: br label %l
l: %i = phi i32 [0,%e],[%i1,%n]
 %q = getelementptr i16, ptr %x, i32 %i
 %v = load i16, ptr %q
 %r = getelementptr i16, ptr %y, i32 %i
 %w = load i16, ptr %r
 %s = lshr i16 %w, %v
 %t = freeze i16 %s
 %c = icmp eq i16 %t, 0
 %sure = icmp eq i32 %i, 200
 %cc = or i1 %c, %sure
 br i1 %cc, label %o, label %n
n: %i1 = add i32 %i, 1
 %d = icmp eq i32 %i1, 256
 br i1 %d, label %o, label %l
o: %z = phi i32 [1,%l],[0,%n]
 ret i32 %z
}
