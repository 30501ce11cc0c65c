; A core that keeps its text still shows what its callee gained, at the size that it passes.
; RUN: --cost aie2
; SAYS: cycles per call, through the functions that it calls
; SAYS: assuming %n = 512
@buffer = external global [512 x i16]

define void @core_0_2() {
  call void @triple(ptr @buffer, i32 512)
  ret void
}

define void @triple(ptr %a, i32 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i16, ptr %a, i32 %i
  %x = load i16, ptr %p
  %y = mul i16 %x, 3
  store i16 %y, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
