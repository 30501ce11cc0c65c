; Turned round, the stores to %b look just like the loads from it. But the second half of the loads sees them.
; RUN: --cost aie2
; SAYS: one trip uses memory that another writes
define void @reversed_in_place(ptr noalias %a, ptr noalias %b, ptr noalias %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %b.at = getelementptr i32, ptr %b, i32 %i
  %c.at = getelementptr i32, ptr %c, i32 %i
  %old = load i32, ptr %b.at
  store i32 %old, ptr %c.at
  %a.at = getelementptr i32, ptr %a, i32 %i
  %back = sub i32 63, %i
  %b.back = getelementptr i32, ptr %b, i32 %back
  %new = load i32, ptr %a.at
  store i32 %new, ptr %b.back
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 64
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
