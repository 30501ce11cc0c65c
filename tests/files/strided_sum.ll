; RUN: --cost aie2
; SAYS: do not lie side by side
define i32 @strided_sum(ptr %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %running = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %from = getelementptr [64 x i32], ptr %x, i32 %i
  %term = load i32, ptr %from
  %sum = add i32 %running, %term
  %next = add nuw nsw i32 %i, 1
  %more = icmp ne i32 %next, 32
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %sum
}
