; c = a * b for row-major 32x32 bf16 matrices, summed in float.
target triple = "aie2"

define void @gemm_bf16(ptr noalias %c, ptr %a, ptr %b) {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:
  %i.037 = phi i32 [ 0, %entry ], [ %inc22, %for.cond.cleanup3 ]
  %arrayidx.idx = shl nsw i32 %i.037, 6
  %invariant.gep = getelementptr inbounds i8, ptr %a, i32 %arrayidx.idx
  %arrayidx17.idx = shl nsw i32 %i.037, 7
  %invariant.gep42 = getelementptr inbounds i8, ptr %c, i32 %arrayidx17.idx
  br label %for.cond5.preheader

for.cond.cleanup:
  ret void

for.cond5.preheader:
  %j.036 = phi i32 [ 0, %for.cond1.preheader ], [ %inc19, %for.cond.cleanup7 ]
  %invariant.gep40 = getelementptr inbounds bfloat, ptr %b, i32 %j.036
  br label %for.body8

for.cond.cleanup3:
  %inc22 = add nuw nsw i32 %i.037, 1
  %exitcond39.not = icmp eq i32 %inc22, 32
  br i1 %exitcond39.not, label %for.cond.cleanup, label %for.cond1.preheader

for.cond.cleanup7:
  %gep43 = getelementptr inbounds float, ptr %invariant.gep42, i32 %j.036
  store float %add14, ptr %gep43, align 4
  %inc19 = add nuw nsw i32 %j.036, 1
  %exitcond38.not = icmp eq i32 %inc19, 32
  br i1 %exitcond38.not, label %for.cond.cleanup3, label %for.cond5.preheader

for.body8:
  %k.035 = phi i32 [ 0, %for.cond5.preheader ], [ %inc, %for.body8 ]
  %sum.034 = phi float [ 0.000000e+00, %for.cond5.preheader ], [ %add14, %for.body8 ]
  %gep = getelementptr inbounds bfloat, ptr %invariant.gep, i32 %k.035
  %0 = load bfloat, ptr %gep, align 2
  %conv = fpext bfloat %0 to float
  %.idx = shl nsw i32 %k.035, 6
  %gep41 = getelementptr inbounds i8, ptr %invariant.gep40, i32 %.idx
  %1 = load bfloat, ptr %gep41, align 2
  %conv12 = fpext bfloat %1 to float
  %mul13 = fmul float %conv, %conv12
  %add14 = fadd float %sum.034, %mul13
  %inc = add nuw nsw i32 %k.035, 1
  %exitcond.not = icmp eq i32 %inc, 32
  br i1 %exitcond.not, label %for.cond.cleanup7, label %for.body8
}
