; Only bf16 results depend on this exponential, so it is computed to that precision, and only once.
; RUN: --fp fast
; USES: round-early exp-to-bf16
; AT-MOST: 409 cycles
;
; RUN: --fp fast --disable round-early
; SLOWER: 2
target triple = "aie2"

define bfloat @softmax(ptr noalias align 32 %in, ptr noalias align 32 %out, float %top) {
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
  %share = fdiv float 1.0, %sum.next
  %result = fptrunc float %share to bfloat
  ret bfloat %result
}

declare float @llvm.exp.f32(float)
