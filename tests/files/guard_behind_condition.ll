; %stride is poison unless %is_narrow, and only then does the input use it. The plan's test of it must wait as well.
; RUN: --cost aie2
; SAYS: lanes at a time
; HAS: select i1
define void @guard_behind_condition(ptr noalias %a, ptr noalias %b, i32 %width) {
entry:
  %is_narrow = icmp ult i32 %width, 128
  %stride = shl nuw nsw i32 %width, 1
  br label %rows
rows:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br i1 %is_narrow, label %row, label %latch
row:
  %j = phi i32 [ 0, %rows ], [ %j.next, %row ]
  %start = mul i32 %i, %stride
  %at = add i32 %start, %j
  %from = getelementptr i32, ptr %a, i32 %at
  %to = getelementptr i32, ptr %b, i32 %at
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  %j.next = add i32 %j, 1
  %j.more = icmp ult i32 %j.next, 128
  br i1 %j.more, label %row, label %latch
latch:
  %i.next = add i32 %i, 1
  %i.more = icmp ult i32 %i.next, 8
  br i1 %i.more, label %rows, label %exit
exit:
  ret void
}
