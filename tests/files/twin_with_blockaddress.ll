; A function whose blocks have their addresses taken shares no search with its twin.
; RUN:
; FAILS: twin_with_blockaddress.ll:18:
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
@slot = global ptr blockaddress(@g, %x)
define bfloat @f(bfloat %a) {
e:
  br label %x
x:
  %y = fmul bfloat %a, %a
  ret bfloat %y
}
define bfloat @g(bfloat %a) {
e:
  br label %x
x:
  %y = fmul bfloat %a, %a
  ret bfloat %y
}
