; An optimizer has kept each sample for the next trip. The plan loads it again.
; RUN: --cost aie2
; SAYS: vectorized, 32 lanes
; AT-MOST: 193 cycles
define void @handed_on(ptr noalias %x, ptr noalias %y) {
entry:
  %first = load i16, ptr %x
  %second.at = getelementptr i16, ptr %x, i32 1
  %second = load i16, ptr %second.at
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %oldest = phi i16 [ %first, %entry ], [ %middle, %loop ]
  %middle = phi i16 [ %second, %entry ], [ %newest, %loop ]
  %j = add i32 %i, 2
  %from = getelementptr i16, ptr %x, i32 %j
  %newest = load i16, ptr %from
  %ends = add i16 %oldest, %newest
  %sum = sub i16 %ends, %middle
  %to = getelementptr i16, ptr %y, i32 %i
  store i16 %sum, ptr %to
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1024
  br i1 %more, label %loop, label %exit
exit:
  %after = getelementptr i16, ptr %y, i32 1024
  store i16 %middle, ptr %after
  ret void
}
