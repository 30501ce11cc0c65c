; The exact product fits the stack only at 16 lanes, which is a quarter of a register of bytes.
; RUN: --disable guard-once
; SAYS: vectorized, 16 lanes at a time
; AT-MOST: 1345 cycles
target triple = "aie2"

define void @scale(ptr noalias align 32 %in, ptr noalias align 32 %out, float %factor) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i8, ptr %in, i32 %i
  %x = load i8, ptr %from
  %number = uitofp i8 %x to float
  %scaled = fmul float %number, %factor
  %y = fptrunc float %scaled to bfloat
  %to = getelementptr inbounds bfloat, ptr %out, i32 %i
  store bfloat %y, ptr %to
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, 256
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
