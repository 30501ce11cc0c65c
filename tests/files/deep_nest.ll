; Seven loops of unknown length get sizes at which the cycles can still be counted.
; RUN: --cost aie2
; SAYS: assuming %n = 16
; AT-MOST: 589551369 cycles
define void @deep(ptr %p, i32 %n) {
entry:
  br label %loop1
loop1:
  %i1 = phi i32 [ 0, %entry ], [ %next1, %latch1 ]
  br label %loop2
loop2:
  %i2 = phi i32 [ 0, %loop1 ], [ %next2, %latch2 ]
  br label %loop3
loop3:
  %i3 = phi i32 [ 0, %loop2 ], [ %next3, %latch3 ]
  br label %loop4
loop4:
  %i4 = phi i32 [ 0, %loop3 ], [ %next4, %latch4 ]
  br label %loop5
loop5:
  %i5 = phi i32 [ 0, %loop4 ], [ %next5, %latch5 ]
  br label %loop6
loop6:
  %i6 = phi i32 [ 0, %loop5 ], [ %next6, %latch6 ]
  br label %loop7
loop7:
  %i7 = phi i32 [ 0, %loop6 ], [ %next7, %latch7 ]
  store volatile i32 %i7, ptr %p
  br label %latch7
latch7:
  %next7 = add nsw i32 %i7, 1
  %more7 = icmp slt i32 %next7, %n
  br i1 %more7, label %loop7, label %latch6
latch6:
  %next6 = add nsw i32 %i6, 1
  %more6 = icmp slt i32 %next6, %n
  br i1 %more6, label %loop6, label %latch5
latch5:
  %next5 = add nsw i32 %i5, 1
  %more5 = icmp slt i32 %next5, %n
  br i1 %more5, label %loop5, label %latch4
latch4:
  %next4 = add nsw i32 %i4, 1
  %more4 = icmp slt i32 %next4, %n
  br i1 %more4, label %loop4, label %latch3
latch3:
  %next3 = add nsw i32 %i3, 1
  %more3 = icmp slt i32 %next3, %n
  br i1 %more3, label %loop3, label %latch2
latch2:
  %next2 = add nsw i32 %i2, 1
  %more2 = icmp slt i32 %next2, %n
  br i1 %more2, label %loop2, label %latch1
latch1:
  %next1 = add nsw i32 %i1, 1
  %more1 = icmp slt i32 %next1, %n
  br i1 %more1, label %loop1, label %exit
exit:
  ret void
}
