; The sum is returned as a float, so its terms keep a float's precision.
; RUN: --fp fast
; USES: exp-fast
target triple = "aie2"

define float @total(ptr noalias align 32 %in, ptr noalias align 32 %out, float %top) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %from = getelementptr inbounds bfloat, ptr %in, i32 %i
  %x = load bfloat, ptr %from
  %wide = fpext bfloat %x to float
  %below = fsub float %wide, %top
  %power = call float @llvm.exp.f32(float %below)
  %rounded = fptrunc float %power to bfloat
  %to = getelementptr inbounds bfloat, ptr %out, i32 %i
  store bfloat %rounded, ptr %to
  %sum.next = fadd float %sum, %power
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, 256
  br i1 %done, label %exit, label %loop

exit:
  ret float %sum.next
}

declare float @llvm.exp.f32(float)
