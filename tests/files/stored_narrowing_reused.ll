; RUN:
; COUNT: 2 store <16 x bfloat>
; AT-MOST: 220 cycles
; Rounds floats to bf16, stores them, and also stores their ReLU.
target triple = "aie2"
define void @f(ptr noalias align 32 %a, ptr noalias align 32 %pre, ptr noalias align 32 %post) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %n, %loop ]
  %pa = getelementptr inbounds float, ptr %a, i32 %i
  %x = load float, ptr %pa, align 4
  %t = fptrunc float %x to bfloat
  %p1 = getelementptr inbounds bfloat, ptr %pre, i32 %i
  store bfloat %t, ptr %p1, align 2
  %m = call bfloat @llvm.maximum.bf16(bfloat %t, bfloat 0xR0000)
  %p2 = getelementptr inbounds bfloat, ptr %post, i32 %i
  store bfloat %m, ptr %p2, align 2
  %n = add nuw nsw i32 %i, 1
  %c = icmp eq i32 %n, 1024
  br i1 %c, label %exit, label %loop
exit:
  ret void
}
declare bfloat @llvm.maximum.bf16(bfloat, bfloat)
