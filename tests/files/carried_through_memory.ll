; Each trip reads what the one before it wrote, so the loop stays scalar and the summary says why.
; RUN: --cost aie2
; LACKS: x i32>
; SAYS: not vectorized
; SAYS: as vectors, these
define void @prefix_sum(ptr %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %here = getelementptr i32, ptr %x, i32 %i
  %there = getelementptr i32, ptr %x, i32 %next
  %a = load i32, ptr %here
  %b = load i32, ptr %there
  %sum = add i32 %a, %b
  store i32 %sum, ptr %there
  %more = icmp ult i32 %next, 255
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
