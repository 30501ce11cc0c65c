; The divisor is positive, or poison where the test fails. So the division gets a safe divisor.
; RUN:
; IN-ORDER: freeze ... llvm.umax ... udiv
target triple = "aie2"

define void @f(ptr noalias %out, i32 %shift) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %join ]
  %fits = icmp ult i32 %shift, 32
  br i1 %fits, label %divide, label %join
divide:
  %power = shl i32 1, %shift
  %low = and i32 %power, 255
  %divisor = add i32 %low, 1
  %quotient = udiv i32 1000, %divisor
  br label %join
join:
  %value = phi i32 [ %quotient, %divide ], [ %i, %loop ]
  %at = getelementptr i32, ptr %out, i32 %i
  store i32 %value, ptr %at
  %next = add nuw nsw i32 %i, 1
  %more = icmp slt i32 %next, 64
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
