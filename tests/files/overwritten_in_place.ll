; If the output sits on the input, the second load sees the first store, though the second store replaces it.
; RUN: --cost aie2
; SAYS: vectorized
define void @twice(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %in, i32 %i
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 7, ptr %to
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  store i32 %y, ptr %to
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 256
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
