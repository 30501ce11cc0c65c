; The two fills re-roll into one that looks just like the load. But the upper half is filled before it is copied.
; RUN: --cost aie2
define void @load_between_two_halves(ptr noalias %t, ptr noalias %y) {
entry:
  br label %rows
rows:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %row = getelementptr [64 x i32], ptr %t, i32 %i
  br label %upper
upper:
  %upper.j = phi i32 [ 0, %rows ], [ %upper.next, %upper ]
  %upper.at = getelementptr [32 x i32], ptr %row, i32 1, i32 %upper.j
  store i32 7, ptr %upper.at
  %upper.next = add i32 %upper.j, 1
  %upper.more = icmp ult i32 %upper.next, 32
  br i1 %upper.more, label %upper, label %upper.end
upper.end:
  br label %copy
copy:
  %copy.j = phi i32 [ 0, %upper.end ], [ %copy.next, %copy ]
  %from = getelementptr i32, ptr %row, i32 %copy.j
  %to = getelementptr [64 x i32], ptr %y, i32 %i, i32 %copy.j
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  %copy.next = add i32 %copy.j, 1
  %copy.more = icmp ult i32 %copy.next, 64
  br i1 %copy.more, label %copy, label %copy.end
copy.end:
  br label %lower
lower:
  %lower.j = phi i32 [ 0, %copy.end ], [ %lower.next, %lower ]
  %lower.at = getelementptr i32, ptr %row, i32 %lower.j
  store i32 7, ptr %lower.at
  %lower.next = add i32 %lower.j, 1
  %lower.more = icmp ult i32 %lower.next, 32
  br i1 %lower.more, label %lower, label %latch
latch:
  %i.next = add i32 %i, 1
  %i.more = icmp ult i32 %i.next, 4
  br i1 %i.more, label %rows, label %exit
exit:
  ret void
}
