; A factor that is widened once, before the loop, is still a bf16 to the multiplier.
; RUN: --extractor greedy
; USES: widened-mul
; LACKS: acc64.mul
target triple = "aie2"

@in = external global [64 x bfloat], align 64
@out = external global [64 x float], align 64

define void @scale(bfloat %factor) {
entry:
  %wide.factor = fpext bfloat %factor to float
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds bfloat, ptr @in, i32 %i
  %x = load bfloat, ptr %from, align 2
  %wide = fpext bfloat %x to float
  %product = fmul float %wide, %wide.factor
  %to = getelementptr inbounds float, ptr @out, i32 %i
  store float %product, ptr %to, align 4
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 64
  br i1 %more, label %loop, label %done

done:
  ret void
}
