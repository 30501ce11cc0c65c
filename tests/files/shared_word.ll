; The first word of input starts two bytes early, where the output may end. Only a wider gap earns the metadata.
; RUN: --cost aie2
; HAS: !noalias
; HAS: , 97
define void @shared_word(ptr %in, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = add i32 %i, 1
  %from = getelementptr i16, ptr %in, i32 %j
  %to = getelementptr i16, ptr %out, i32 %i
  %x = load i16, ptr %from
  store i16 %x, ptr %to
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 33
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
