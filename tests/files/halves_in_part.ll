; The two stores meet when the row has 32 elements, but a shorter row leaves a gap between them.
; RUN: --cost aie2
define void @halves(ptr noalias %bytes, ptr noalias %words, ptr noalias %out, i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %byte.at = getelementptr i8, ptr %bytes, i32 %i
  %word.at = getelementptr i32, ptr %words, i32 %i
  %low.at = getelementptr i8, ptr %out, i32 %i
  %high.at = getelementptr i8, ptr %low.at, i32 32
  %byte = load i8, ptr %byte.at
  %word = load i32, ptr %word.at
  %narrow = trunc i32 %word to i8
  store i8 %byte, ptr %high.at
  store i8 %narrow, ptr %low.at
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
