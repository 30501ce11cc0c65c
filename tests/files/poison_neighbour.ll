; A lane that overflows is poison, which a cast to words must not spread to the lane beside it.
; RUN: --cost aie2 --extractor greedy
; HAS: freeze
define void @poison_neighbour(ptr noalias align 32 %keys, ptr noalias align 32 %out, float %huge) {
entry:
  %other = fptosi float %huge to i16
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %key.at = getelementptr i16, ptr %keys, i32 %i
  %key = load i16, ptr %key.at
  %is.small = icmp slt i16 %key, 100
  %choice = select i1 %is.small, i16 %key, i16 %other
  %j = shl i32 %i, 1
  %to = getelementptr i16, ptr %out, i32 %j
  store i16 %choice, ptr %to
  %beside = getelementptr i16, ptr %to, i32 1
  store i16 %key, ptr %beside
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 64
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
