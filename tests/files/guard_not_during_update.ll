; A sum in place cannot run on trial, since that would lose its input.
; RUN: --cost aie2
; USES: bf16-add
; AT-MOST: 263 cycles

define void @accumulate(ptr noalias align 64 %as, ptr noalias align 64 %bs) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a.at = getelementptr inbounds bfloat, ptr %as, i32 %i
  %a = load bfloat, ptr %a.at
  %b.at = getelementptr inbounds bfloat, ptr %bs, i32 %i
  %b = load bfloat, ptr %b.at
  %sum = fadd bfloat %a, %b
  store bfloat %sum, ptr %a.at
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, 1024
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
