; A nest is planned as a whole even though its inner loop is in another function.
; RUN: --cost aie2
; SAYS: inlined @add_four
; LACKS: call void @add_four
; AT-MOST: 197 cycles
@a = external global [1024 x i32], align 64
@b = external global [1024 x i32], align 64

define internal void @add_four(ptr %to, ptr %from) {
entry:
  br label %loop
loop:
  %j = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %to, i32 %j
  %q = getelementptr i32, ptr %from, i32 %j
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %sum = add i32 %x, %y
  store i32 %sum, ptr %p
  %next = add i32 %j, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr i32, ptr @a, i32 %i
  %from = getelementptr i32, ptr @b, i32 %i
  call void @add_four(ptr %to, ptr %from)
  %next = add i32 %i, 4
  %more = icmp ult i32 %next, 1024
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
