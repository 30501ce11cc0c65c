; @b is @a on other buffers, and shares its search. @c reads and writes one buffer, so it does not.
; RUN: --cost aie2
; SAYS: line 13: vectorized
; SAYS: line 30: vectorized
; SAYS: line 47: not vectorized
@x = external global [65 x i32]
@y = external global [65 x i32]

define void @a() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %from = getelementptr i32, ptr @x, i32 %i
  %to = getelementptr i32, ptr @y, i32 %next
  %word = load i32, ptr %from
  %twice = add i32 %word, %word
  store i32 %twice, ptr %to
  %more = icmp ult i32 %next, 64
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @b() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %from = getelementptr i32, ptr @y, i32 %i
  %to = getelementptr i32, ptr @x, i32 %next
  %word = load i32, ptr %from
  %twice = add i32 %word, %word
  store i32 %twice, ptr %to
  %more = icmp ult i32 %next, 64
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @c() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %from = getelementptr i32, ptr @x, i32 %i
  %to = getelementptr i32, ptr @x, i32 %next
  %word = load i32, ptr %from
  %twice = add i32 %word, %word
  store i32 %twice, ptr %to
  %more = icmp ult i32 %next, 64
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
