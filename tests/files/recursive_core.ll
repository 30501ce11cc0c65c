; A function that only it calls is still a core, and its frame must fit.
; RUN: --cost aie2
; SAYS: bytes of stack
define void @walk(i1 %again) {
entry:
  %scratch = alloca [4096 x i32]
  call void @fill(ptr %scratch)
  br i1 %again, label %deeper, label %exit
deeper:
  call void @walk(i1 false)
  br label %exit
exit:
  ret void
}

declare void @fill(ptr)
