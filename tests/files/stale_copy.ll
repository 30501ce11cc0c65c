; %x is read once, before the inner loop. It is not the value that the inner loop keeps at %pc.
; RUN: --cost aie2
; SAYS: unchanged
define void @f(ptr noalias %c, ptr noalias %b) {
entry:
  br label %o
o:
  %i = phi i32 [0, %entry], [%in, %ol]
  %pc = getelementptr i32, ptr %c, i32 %i
  %x = load i32, ptr %pc
  br label %l
l:
  %k = phi i32 [0, %o], [%kn, %l]
  %pb = getelementptr i32, ptr %b, i32 %k
  %v = load i32, ptr %pb
  %s = xor i32 %x, %v
  store i32 %s, ptr %pc
  %kn = add i32 %k, 1
  %kc = icmp ult i32 %kn, 4
  br i1 %kc, label %l, label %ol
ol:
  %in = add i32 %i, 1
  %ic = icmp ult i32 %in, 64
  br i1 %ic, label %o, label %e
e:
  ret void
}
