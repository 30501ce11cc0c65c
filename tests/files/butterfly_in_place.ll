; Each half is loaded just before it is stored, at a distance that is known only at run time.
; RUN: --cost aie2
; SAYS: lanes at a time
define void @butterfly_in_place(ptr %x, i32 %half) {
entry:
  %any = icmp sgt i32 %half, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %low = getelementptr i16, ptr %x, i32 %i
  %high = getelementptr i16, ptr %low, i32 %half
  %a = load i16, ptr %low
  %b = load i16, ptr %high
  %sum = add i16 %a, %b
  %difference = sub i16 %a, %b
  store i16 %sum, ptr %low
  store i16 %difference, ptr %high
  %next = add nuw nsw i32 %i, 1
  %more = icmp ne i32 %next, %half
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
