; A byte has few bits, so only the scale is tested, and it is cut into three bf16 before the loop.
; RUN: --cost aie2
; SAYS: fastest on zeros and magnitudes from 2^-64 to 2^64
; AT-MOST: 297 cycles
;
; RUN: --cost aie2 --disable moderate-scale-narrow --disable moderate-scale-narrow-varying
; SLOWER: 2
;
; RUN: --cost aie2p
; SAYS: fastest on zeros and magnitudes
; AT-MOST: 408 cycles

define void @dequantize(ptr noalias align 64 %qs, ptr noalias align 64 %ys, float %scale) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %q.at = getelementptr inbounds i8, ptr %qs, i32 %i
  %q = load i8, ptr %q.at
  %q.int = zext i8 %q to i32
  %centred = sub nsw i32 %q.int, 131
  %q.wide = sitofp i32 %centred to float
  %product = fmul float %q.wide, %scale
  %narrow = fptrunc float %product to bfloat
  %y.at = getelementptr inbounds bfloat, ptr %ys, i32 %i
  store bfloat %narrow, ptr %y.at
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, 1024
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
