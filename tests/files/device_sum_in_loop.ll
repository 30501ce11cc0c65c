; This addition is the device's instruction. A plan would make an IEEE sum of it on its own path only.
; RUN: --cost aie2
; SAYS: the device's own vector addition
; COUNT: 1 fadd <16 x float>
define void @device_sum_in_loop(ptr %x, ptr %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr <16 x float>, ptr %x, i32 %i
  %to = getelementptr <16 x float>, ptr %y, i32 %i
  %a = load <16 x float>, ptr %from, align 64
  %b = load <16 x float>, ptr %to, align 64
  %sum = fadd <16 x float> %a, %b
  store <16 x float> %sum, ptr %to, align 64
  %next = add nuw nsw i32 %i, 1
  %more = icmp ne i32 %next, 16
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
