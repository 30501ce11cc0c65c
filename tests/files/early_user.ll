; An operation that frees a register must still wait for a load that comes after a store.
; RUN: --cost aie2 --extractor greedy
; HAS: vmax.ltbf16
define void @kernel(ptr noalias %a.bf16, ptr noalias %c.bf16, bfloat %s.bf16) {
entry:
  br label %loop1
loop1:
  %v4 = phi i64 [ 0, %entry ], [ %v27, %exit7 ]
  br label %loop5
loop5:
  %v8 = phi i64 [ 0, %loop1 ], [ %v25, %loop5 ]
  %v9 = shl i64 %v4, 5
  %v10 = shl i64 %v8, 5
  %v11 = add i64 %v9, %v10
  %v12 = getelementptr inbounds bfloat, ptr %a.bf16, i64 %v11
  %v13 = load <32 x bfloat>, ptr %v12, align 2
  %v14 = insertelement <32 x bfloat> poison, bfloat %s.bf16, i32 0
  %v15 = shufflevector <32 x bfloat> %v14, <32 x bfloat> poison, <32 x i32> zeroinitializer
  %v16 = call <32 x bfloat> @llvm.maxnum.v32bf16(<32 x bfloat> %v13, <32 x bfloat> %v15)
  %v17 = shl i64 %v8, 5
  %v18 = getelementptr inbounds bfloat, ptr %a.bf16, i64 %v17
  %v19 = load <32 x bfloat>, ptr %v18, align 2
  %v20 = fadd <32 x bfloat> %v16, %v19
  %v21 = shl i64 %v4, 5
  %v22 = shl i64 %v8, 5
  %v23 = add i64 %v21, %v22
  %v24 = getelementptr inbounds bfloat, ptr %c.bf16, i64 %v23
  store <32 x bfloat> %v20, ptr %v24, align 2
  %v25 = add i64 %v8, 1
  %v26 = icmp slt i64 %v25, 1
  br i1 %v26, label %loop5, label %exit7
exit7:
  %v27 = add i64 %v4, 1
  %v28 = icmp slt i64 %v27, 2
  br i1 %v28, label %loop1, label %exit3
exit3:
  ret void
}

declare <32 x bfloat> @llvm.maxnum.v32bf16(<32 x bfloat>, <32 x bfloat>)
