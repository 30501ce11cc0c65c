; Each trip sets both modes for both stores, and leaves none for the next trip.
; RUN:
; COUNT: 6 @llvm.aie2.set.ctrl.reg
; AT-MOST: 290 cycles
; call: @f(i16[1024], i16[1024], i16[1024], i16[1024])
; One loop, two outputs: a saturating and a wrapping narrowing of the same product.
target triple = "aie2"
define void @f(ptr noalias align 32 %a, ptr noalias align 32 %b, ptr noalias align 32 %sat, ptr noalias align 32 %wrap) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %n, %loop ]
  %pa = getelementptr inbounds i16, ptr %a, i32 %i
  %pb = getelementptr inbounds i16, ptr %b, i32 %i
  %x = load i16, ptr %pa, align 2
  %y = load i16, ptr %pb, align 2
  %xw = sext i16 %x to i32
  %yw = sext i16 %y to i32
  %p = mul nsw i32 %xw, %yw
  %w = ashr i32 %p, 4
  %wt = trunc i32 %w to i16
  %r = add nsw i32 %p, 128
  %s = ashr i32 %r, 8
  %lo = call i32 @llvm.smax.i32(i32 %s, i32 -32768)
  %hi = call i32 @llvm.smin.i32(i32 %lo, i32 32767)
  %st = trunc i32 %hi to i16
  %ps = getelementptr inbounds i16, ptr %sat, i32 %i
  %pw = getelementptr inbounds i16, ptr %wrap, i32 %i
  store i16 %st, ptr %ps, align 2
  store i16 %wt, ptr %pw, align 2
  %n = add nuw nsw i32 %i, 1
  %c = icmp eq i32 %n, 1024
  br i1 %c, label %exit, label %loop
exit:
  ret void
}
declare i32 @llvm.smax.i32(i32, i32)
declare i32 @llvm.smin.i32(i32, i32)
