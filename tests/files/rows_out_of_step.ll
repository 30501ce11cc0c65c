; A row is 252 bytes, so only one in eight starts on a word. The estimate must not count the others as aligned.
; RUN: --cost aie2
; SAYS: lanes at a time
; HAS: "branch_weights", i32 12, i32 88
define void @rows_out_of_step(ptr noalias %x, ptr noalias %y) {
entry:
  br label %rows
rows:
  %r = phi i32 [ 0, %entry ], [ %r.next, %latch ]
  br label %row
row:
  %i = phi i32 [ 0, %rows ], [ %i.next, %row ]
  %from = getelementptr [128 x i16], ptr %x, i32 %r, i32 %i
  %to = getelementptr [126 x i16], ptr %y, i32 %r, i32 %i
  %value = load i16, ptr %from
  %sum = add i16 %value, 1
  store i16 %sum, ptr %to
  %i.next = add nuw nsw i32 %i, 1
  %i.more = icmp ne i32 %i.next, 126
  br i1 %i.more, label %row, label %latch
latch:
  %r.next = add nuw nsw i32 %r, 1
  %r.more = icmp ne i32 %r.next, 16
  br i1 %r.more, label %rows, label %exit
exit:
  ret void
}
