; On AIE2P, buffers take whole words of 64 bytes. Those that are aligned to only 32 get a vector path of their own, and
; the modes are set in this generation's control registers.
; RUN: --disable guard-once
; HAS: set.ctrl.reg(i32 1, i32 12)
; IN-ORDER: , 63 ... %at.1, align 64 ... , 31 ... %at.3, align 32 ... vshift
; LACKS: llvm.aie2.
; SAYS: vectorized
; AT-MOST: 140 cycles
;
; A model without that alignment has no such path.
; RUN: --disable guard-once --set memory.lesser_alignment=64
; LACKS: %at.3, align 32
target triple = "aie2p"

define void @triple(ptr noalias %out, ptr noalias %in) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds bfloat, ptr %in, i32 %i
  %x = load bfloat, ptr %from, align 2
  %y = fmul bfloat %x, 3.0
  %to = getelementptr inbounds bfloat, ptr %out, i32 %i
  store bfloat %y, ptr %to, align 2
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, 768
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
