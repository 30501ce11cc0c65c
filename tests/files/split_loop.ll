; The table and the patches for both ends are too much for the registers of one loop. So a first loop stores what the
; table gives, and a second reads that back and patches it.
; RUN: --fp fast
; HAS: label %second
; AT-MOST: 1381 cycles
;
; RUN: --fp fast --disable split-loop
; LACKS: label %second
target triple = "aie2"

define void @logish(ptr noalias align 32 %in, ptr noalias align 32 %out) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds bfloat, ptr %in, i32 %i
  %x = load bfloat, ptr %from
  %wide = fpext bfloat %x to float
  %negated = fneg float %wide
  %power = call float @llvm.exp.f32(float %negated)
  %sum = fadd float %power, 1.0
  %sigmoid = fdiv float 1.0, %sum
  %logarithm = call float @log1pf(float %sigmoid)
  %product = fmul float %wide, %logarithm
  %y = fptrunc float %product to bfloat
  %to = getelementptr inbounds bfloat, ptr %out, i32 %i
  store bfloat %y, ptr %to
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, 1024
  br i1 %done, label %exit, label %loop

exit:
  ret void
}

declare float @llvm.exp.f32(float)
declare float @log1pf(float)
