; Peano 19 and 20 cannot select a constant accumulator, whether the input has it or a plan starts from it.
; RUN: --cost aie2
; USES: clear-accumulator
; HAS: @llvm.aie2.vbroadcast.zero.acc1024
; LACKS: x i64> zeroinitializer
; LACKS: [ zeroinitializer
define i32 @dot(ptr align 32 %a, ptr align 32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %pa = getelementptr inbounds i16, ptr %a, i32 %i
  %pb = getelementptr inbounds i16, ptr %b, i32 %i
  %x = load i16, ptr %pa, align 2
  %y = load i16, ptr %pb, align 2
  %wide_x = sext i16 %x to i32
  %wide_y = sext i16 %y to i32
  %product = mul nsw i32 %wide_x, %wide_y
  %more = add i32 %sum, %product
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, 256
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}

define <8 x i64> @in_a_phi(<8 x i64> %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi <8 x i64> [ zeroinitializer, %entry ], [ %more, %loop ]
  %more = call <8 x i64> @llvm.aie2.add.accfloat(<8 x i64> %sum, <8 x i64> %x, i32 28)
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 9
  br i1 %done, label %exit, label %loop
exit:
  ret <8 x i64> %more
}

define <4 x i64> @stored_and_returned(ptr align 32 %out) {
  store <16 x i64> zeroinitializer, ptr %out, align 32
  ret <4 x i64> zeroinitializer
}

declare <8 x i64> @llvm.aie2.add.accfloat(<8 x i64>, <8 x i64>, i32)
