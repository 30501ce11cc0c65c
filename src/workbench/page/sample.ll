; out[i] = (a[i] + b[i])^2 - (a[i] - b[i])^2
target triple = "aie2"

@a = global [1024 x i16] zeroinitializer, align 64
@b = global [1024 x i16] zeroinitializer, align 64
@out = global [1024 x i16] zeroinitializer, align 64

define void @quarter_squares() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %pa = getelementptr i16, ptr @a, i32 %i
  %pb = getelementptr i16, ptr @b, i32 %i
  %a = load i16, ptr %pa
  %b = load i16, ptr %pb
  %sum = add i16 %a, %b
  %gap = sub i16 %a, %b
  %sum2 = mul i16 %sum, %sum
  %gap2 = mul i16 %gap, %gap
  %y = sub i16 %sum2, %gap2
  %py = getelementptr i16, ptr @out, i32 %i
  store i16 %y, ptr %py
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1024
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
