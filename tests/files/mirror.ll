; `n - 1 - i`, as LLVM spells it.
; RUN: --cost aie2
; SAYS: lanes at a time
define void @mirror(ptr noalias %x, ptr noalias %y, i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %not = xor i32 %i, -1
  %back = add i32 %n, %not
  %from = getelementptr i16, ptr %x, i32 %back
  %to = getelementptr i16, ptr %y, i32 %i
  %value = load i16, ptr %from
  store i16 %value, ptr %to
  %next = add nuw nsw i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
