; One call with a small constant does not make a kernel scalar for the others, and a given size is handed down.
; RUN: --cost aie2
; SAYS: assuming %length = 1024
; SAYS: vectorized, 32 lanes
; RUN: --cost aie2 --assume n=4096
; SAYS: assuming %length = 4096
define void @few(ptr %a) {
  call void @triple(ptr %a, i32 4)
  ret void
}

define void @any(ptr %a, i32 %n) {
  call void @triple(ptr %a, i32 %n)
  ret void
}

define void @triple(ptr %a, i32 %length) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i16, ptr %a, i32 %i
  %x = load i16, ptr %p
  %y = mul i16 %x, 3
  store i16 %y, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %length
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
