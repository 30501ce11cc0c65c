; At the bottom of the moderate range, the bit that breaks this product's tie is subnormal by itself. AIE2P would flush it.
; RUN: --cost aie2p
; SAYS: fastest on zeros and magnitudes from 2^-30

@as = constant <{ bfloat, [255 x bfloat] }> <{ bfloat 0xR308B, [255 x bfloat] zeroinitializer }>, align 64
@bs = constant <{ bfloat, [255 x bfloat] }> <{ bfloat 0xR30B1, [255 x bfloat] zeroinitializer }>, align 64
@xs = constant <{ float, [255 x float] }> <{ float 0x3E10DB4260000000, [255 x float] zeroinitializer }>, align 64

define void @products(ptr noalias align 64 %as, ptr noalias align 64 %bs, ptr noalias align 64 %xs, ptr noalias align 64 %ys) noinline {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a.at = getelementptr inbounds bfloat, ptr %as, i32 %i
  %a = load bfloat, ptr %a.at
  %b.at = getelementptr inbounds bfloat, ptr %bs, i32 %i
  %b = load bfloat, ptr %b.at
  %x.at = getelementptr inbounds float, ptr %xs, i32 %i
  %x = load float, ptr %x.at
  %a.wide = fpext bfloat %a to float
  %b.wide = fpext bfloat %b to float
  %short = fmul float %a.wide, %b.wide
  %y = fmul float %short, %x
  %y.at = getelementptr inbounds float, ptr %ys, i32 %i
  store float %y, ptr %y.at
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, 256
  br i1 %done, label %exit, label %loop

exit:
  ret void
}

define void @near_a_tie(ptr noalias align 64 %ys) {
  call void @products(ptr @as, ptr @bs, ptr @xs, ptr %ys)
  ret void
}
