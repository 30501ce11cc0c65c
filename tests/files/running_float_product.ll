; Regrouped, the terms after a zero could overflow, and give NaN.
; RUN: --cost aie2 --fp fast
; SAYS: is not a reduction
define void @f(ptr noalias %x, ptr noalias %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %before = phi bfloat [ 1.0, %entry ], [ %product, %loop ]
  %from = getelementptr bfloat, ptr %x, i32 %i
  %term = load bfloat, ptr %from
  %product = fmul bfloat %before, %term
  %to = getelementptr bfloat, ptr %y, i32 %i
  store bfloat %product, ptr %to
  %next = add nuw nsw i32 %i, 1
  %more = icmp ne i32 %next, 64
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
