; Squares 1,024 bf16 values, two at a time. Peano cannot legalize the `fmul`.
target triple = "aie2"

define void @square(ptr noalias align 32 %out, ptr align 32 %in) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds <2 x bfloat>, ptr %in, i32 %i
  %pair = load <2 x bfloat>, ptr %from, align 4
  %squares = fmul <2 x bfloat> %pair, %pair
  %to = getelementptr inbounds <2 x bfloat>, ptr %out, i32 %i
  store <2 x bfloat> %squares, ptr %to, align 4
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, 512
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
