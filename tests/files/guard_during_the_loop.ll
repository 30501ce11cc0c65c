; (a - b) * c on bf16, through pointers that may overlap. The loop tests its inputs as it goes, with one test for a and b.
; It runs on trial only where the output is apart from them, since the general loop has to read them again.
; RUN: --cost aie2
; USES: normal-sub normal-mul
; SAYS: magnitudes from 2^-35 up
; AT-MOST: 498 cycles
;
; RUN: --cost aie2p
; SAYS: magnitudes from 2^-35 up
; AT-MOST: 437 cycles

define void @gate(ptr %as, ptr %bs, ptr %cs, ptr %out) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a.at = getelementptr inbounds bfloat, ptr %as, i32 %i
  %a = load bfloat, ptr %a.at
  %b.at = getelementptr inbounds bfloat, ptr %bs, i32 %i
  %b = load bfloat, ptr %b.at
  %c.at = getelementptr inbounds bfloat, ptr %cs, i32 %i
  %c = load bfloat, ptr %c.at
  %difference = fsub bfloat %a, %b
  %gated = fmul bfloat %difference, %c
  %out.at = getelementptr inbounds bfloat, ptr %out, i32 %i
  store bfloat %gated, ptr %out.at
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, 1024
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
