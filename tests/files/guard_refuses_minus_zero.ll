; A bf16 sum sends -0 to the general path, and so needs no repair of its sign. The last tile is short.
; RUN: --cost aie2
; SAYS: fastest on +0 and magnitudes from 2^-63 up
; AT-MOST: 173 cycles

define void @add(ptr noalias align 64 %as, ptr noalias align 64 %bs, ptr noalias align 64 %out) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a.at = getelementptr inbounds bfloat, ptr %as, i32 %i
  %a = load bfloat, ptr %a.at
  %b.at = getelementptr inbounds bfloat, ptr %bs, i32 %i
  %b = load bfloat, ptr %b.at
  %sum = fadd bfloat %a, %b
  %out.at = getelementptr inbounds bfloat, ptr %out, i32 %i
  store bfloat %sum, ptr %out.at
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, 1000
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
