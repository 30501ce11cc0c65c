; The two halves of a buffer never meet, as long as the count is at most that of one half.
; RUN: --cost aie2
; SAYS: assuming %n = 256
; SAYS: vectorized, 16 lanes
; HAS: 256
define void @halves(ptr noalias %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = add i32 %i, 256
  %low.at = getelementptr i16, ptr %x, i32 %i
  %high.at = getelementptr i16, ptr %x, i32 %j
  %low = load i16, ptr %low.at
  %high = load i16, ptr %high.at
  %sum = add i16 %low, %high
  %difference = sub i16 %low, %high
  store i16 %sum, ptr %low.at
  store i16 %difference, ptr %high.at
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
