; The input stores to y[i] on every trip, so a plan may do so too, although the second store is conditional.
; RUN: --cost aie2
; SAYS: lanes at a time
define void @default_then_override(ptr %x, ptr %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %from = getelementptr i16, ptr %x, i32 %i
  %to = getelementptr i16, ptr %y, i32 %i
  store i16 3, ptr %to
  %value = load i16, ptr %from
  %is_positive = icmp sgt i16 %value, 0
  br i1 %is_positive, label %override, label %latch
override:
  store i16 %value, ptr %to
  br label %latch
latch:
  %next = add nuw nsw i32 %i, 1
  %more = icmp ne i32 %next, 256
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
