; The address moves by 2 bytes a trip, so the stated alignment is false and the address is believed.
; RUN: --cost aie2
; USES: funnel-load store-source
; SAYS: contradicts
@in = external global [64 x i16], align 64
@out = external global [4 x <32 x i16>], align 64

define void @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i16, ptr @in, i32 %i
  %x = load <32 x i16>, ptr %from, align 64
  %to = getelementptr <32 x i16>, ptr @out, i32 %i
  store <32 x i16> %x, ptr %to, align 64
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
