; A sum of two floats of 24 bits each.
; RUN: --cost aie2
; USES: moderate-sum
; AT-MOST: 494 cycles
;
; RUN: --cost aie2p
; USES: aie2p-moderate-sum
; AT-MOST: 945 cycles

define void @subtract(ptr noalias align 64 %as, ptr noalias align 64 %bs, ptr noalias align 64 %out) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a.at = getelementptr inbounds float, ptr %as, i32 %i
  %a = load float, ptr %a.at
  %b.at = getelementptr inbounds float, ptr %bs, i32 %i
  %b = load float, ptr %b.at
  %difference = fsub float %a, %b
  %out.at = getelementptr inbounds float, ptr %out, i32 %i
  store float %difference, ptr %out.at
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, 256
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
