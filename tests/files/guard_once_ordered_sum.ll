; y += x * W, with each sum in order. It starts from a loaded value, which may be -0.
; RUN: --cost aie2
; USES: moderate-mac
; AT-MOST: 2023 cycles
;
; RUN: --cost aie2p
; SAYS: fastest on +0 and magnitudes
; AT-MOST: 2646 cycles

define void @gemv(ptr noalias align 64 %xs, ptr noalias align 64 %ws, ptr noalias align 64 %ys) {
entry:
  br label %column

column:
  %j = phi i32 [ 0, %entry ], [ %j.next, %store ]
  %y.at = getelementptr inbounds float, ptr %ys, i32 %j
  %y = load float, ptr %y.at
  br label %term

term:
  %k = phi i32 [ 0, %column ], [ %k.next, %term ]
  %sum = phi float [ %y, %column ], [ %sum.next, %term ]
  %x.at = getelementptr inbounds bfloat, ptr %xs, i32 %k
  %x = load bfloat, ptr %x.at
  %w.at = getelementptr inbounds [64 x bfloat], ptr %ws, i32 %k, i32 %j
  %w = load bfloat, ptr %w.at
  %x.wide = fpext bfloat %x to float
  %w.wide = fpext bfloat %w to float
  %sum.next = call float @llvm.fmuladd.f32(float %x.wide, float %w.wide, float %sum)
  %k.next = add nuw i32 %k, 1
  %k.done = icmp eq i32 %k.next, 32
  br i1 %k.done, label %store, label %term

store:
  store float %sum.next, ptr %y.at
  %j.next = add nuw i32 %j, 1
  %j.done = icmp eq i32 %j.next, 64
  br i1 %j.done, label %exit, label %column

exit:
  ret void
}

declare float @llvm.fmuladd.f32(float, float, float)
