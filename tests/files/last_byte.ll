; The last byte of input is alone in its word. A vector may load that word, but no scalar may.
; RUN: --cost aie2 --extractor greedy
; SAYS: vectorized
; LACKS: load i32
define void @last_byte(ptr noalias align 32 %in, ptr noalias align 32 %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = mul i32 %i, 3
  %k = add i32 %j, 3
  %from = getelementptr i8, ptr %in, i32 %k
  %to = getelementptr i8, ptr %out, i32 %i
  %x = load i8, ptr %from
  store i8 %x, ptr %to
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 64
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
