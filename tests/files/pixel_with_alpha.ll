; Three of the four stores are alike. Rolling just those would leave two sweeps that interleave.
; RUN: --cost aie2
; SAYS: lanes at a time
define void @pixel_with_alpha(ptr noalias %gray, ptr noalias %out, i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i8, ptr %gray, i32 %i
  %level = load i8, ptr %from
  %red = getelementptr [4 x i8], ptr %out, i32 %i
  %green = getelementptr i8, ptr %red, i32 1
  %blue = getelementptr i8, ptr %red, i32 2
  %alpha = getelementptr i8, ptr %red, i32 3
  store i8 %level, ptr %red
  store i8 %level, ptr %green
  store i8 %level, ptr %blue
  store i8 -1, ptr %alpha
  %next = add nuw nsw i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
