; Each trip reads what the one 32 before it wrote, so tiles of up to 32 run in order.
; RUN: --cost aie2
; SAYS: vectorized
define void @f(ptr %y, i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %y, i32 %i
  %to = getelementptr i32, ptr %from, i32 32
  %value = load i32, ptr %from
  %sum = add i32 %value, 1
  store i32 %sum, ptr %to
  %next = add nuw nsw i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
