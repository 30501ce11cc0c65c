; The first sample is overwritten before the loop, so it cannot be loaded again. The first trip is peeled.
; RUN: --cost aie2
; SAYS: vectorized, 32 lanes
define void @handed_on_stale(ptr noalias %x, ptr noalias %y) {
entry:
  %first = load i16, ptr %x
  store i16 0, ptr %x
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %last = phi i16 [ %first, %entry ], [ %newest, %loop ]
  %j = add i32 %i, 1
  %from = getelementptr i16, ptr %x, i32 %j
  %newest = load i16, ptr %from
  %step = sub i16 %newest, %last
  %to = getelementptr i16, ptr %y, i32 %i
  store i16 %step, ptr %to
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 256
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
