; An optimizer has unrolled the inner loop of a filter and loaded its taps once.
; RUN: --cost aie2 --extractor greedy
; SAYS: in convolutions
define void @hoisted_taps(ptr noalias align 32 %x, ptr noalias align 32 %h, ptr noalias align 32 %y) {
entry:
  %h0.at = getelementptr i16, ptr %h, i32 0
  %h0 = load i16, ptr %h0.at
  %h1.at = getelementptr i16, ptr %h, i32 1
  %h1 = load i16, ptr %h1.at
  %h2.at = getelementptr i16, ptr %h, i32 2
  %h2 = load i16, ptr %h2.at
  %h3.at = getelementptr i16, ptr %h, i32 3
  %h3 = load i16, ptr %h3.at
  %h4.at = getelementptr i16, ptr %h, i32 4
  %h4 = load i16, ptr %h4.at
  %h5.at = getelementptr i16, ptr %h, i32 5
  %h5 = load i16, ptr %h5.at
  %h6.at = getelementptr i16, ptr %h, i32 6
  %h6 = load i16, ptr %h6.at
  %h7.at = getelementptr i16, ptr %h, i32 7
  %h7 = load i16, ptr %h7.at
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x.at = getelementptr i16, ptr %x, i32 %i
  %x0.at = getelementptr i16, ptr %x.at, i32 0
  %x0 = load i16, ptr %x0.at
  %p0 = mul i16 %x0, %h0
  %x1.at = getelementptr i16, ptr %x.at, i32 1
  %x1 = load i16, ptr %x1.at
  %p1 = mul i16 %x1, %h1
  %s1 = add i16 %p0, %p1
  %x2.at = getelementptr i16, ptr %x.at, i32 2
  %x2 = load i16, ptr %x2.at
  %p2 = mul i16 %x2, %h2
  %s2 = add i16 %s1, %p2
  %x3.at = getelementptr i16, ptr %x.at, i32 3
  %x3 = load i16, ptr %x3.at
  %p3 = mul i16 %x3, %h3
  %s3 = add i16 %s2, %p3
  %x4.at = getelementptr i16, ptr %x.at, i32 4
  %x4 = load i16, ptr %x4.at
  %p4 = mul i16 %x4, %h4
  %s4 = add i16 %s3, %p4
  %x5.at = getelementptr i16, ptr %x.at, i32 5
  %x5 = load i16, ptr %x5.at
  %p5 = mul i16 %x5, %h5
  %s5 = add i16 %s4, %p5
  %x6.at = getelementptr i16, ptr %x.at, i32 6
  %x6 = load i16, ptr %x6.at
  %p6 = mul i16 %x6, %h6
  %s6 = add i16 %s5, %p6
  %x7.at = getelementptr i16, ptr %x.at, i32 7
  %x7 = load i16, ptr %x7.at
  %p7 = mul i16 %x7, %h7
  %s7 = add i16 %s6, %p7
  %to = getelementptr i16, ptr %y, i32 %i
  store i16 %s7, ptr %to
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 512
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
