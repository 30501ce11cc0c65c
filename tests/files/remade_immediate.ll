; Where constants are remade to save stack, one that an instruction needs as a constant stays.
; RUN: --cost aie2 --disable integer-softening
; HAS: vbroadcast32
define void @logistic(ptr noalias align 32 %x, ptr noalias align 32 %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds bfloat, ptr %x, i32 %i
  %narrow = load bfloat, ptr %from, align 2
  %wide = fpext bfloat %narrow to float
  %negated = fneg float %wide
  %power = call float @llvm.exp.f32(float %negated)
  %sum = fadd float %power, 1.0
  %quotient = fdiv float 1.0, %sum
  %rounded = fptrunc float %quotient to bfloat
  %to = getelementptr inbounds bfloat, ptr %out, i32 %i
  store bfloat %rounded, ptr %to, align 2
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, 256
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare float @llvm.exp.f32(float)
