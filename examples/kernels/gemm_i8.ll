; c += a * b for row-major a (16x64), b (64x32) and c, with the loops in i, k, j order.
target triple = "aie2"

define void @gemm_i8(ptr noalias %c, ptr %a, ptr %b) {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:
  %i.035 = phi i32 [ 0, %entry ], [ %inc22, %for.cond.cleanup3 ]
  %mul = shl nuw nsw i32 %i.035, 6
  %invariant.gep40 = getelementptr inbounds i8, ptr %a, i32 %mul
  %arrayidx16.idx = shl nsw i32 %i.035, 7
  %invariant.gep38 = getelementptr inbounds i8, ptr %c, i32 %arrayidx16.idx
  br label %for.cond5.preheader

for.cond.cleanup:
  ret void

for.cond5.preheader:
  %k.034 = phi i32 [ 0, %for.cond1.preheader ], [ %inc19, %for.cond.cleanup7 ]
  %gep41 = getelementptr inbounds i8, ptr %invariant.gep40, i32 %k.034
  %0 = load i8, ptr %gep41, align 1
  %conv = sext i8 %0 to i32
  %mul9 = shl nuw nsw i32 %k.034, 5
  %invariant.gep = getelementptr inbounds i8, ptr %b, i32 %mul9
  br label %for.body8

for.cond.cleanup3:
  %inc22 = add nuw nsw i32 %i.035, 1
  %exitcond37.not = icmp eq i32 %inc22, 16
  br i1 %exitcond37.not, label %for.cond.cleanup, label %for.cond1.preheader

for.cond.cleanup7:
  %inc19 = add nuw nsw i32 %k.034, 1
  %exitcond36.not = icmp eq i32 %inc19, 64
  br i1 %exitcond36.not, label %for.cond.cleanup3, label %for.cond5.preheader

for.body8:
  %j.033 = phi i32 [ 0, %for.cond5.preheader ], [ %inc, %for.body8 ]
  %gep = getelementptr inbounds i8, ptr %invariant.gep, i32 %j.033
  %1 = load i8, ptr %gep, align 1
  %conv12 = sext i8 %1 to i32
  %mul13 = mul nsw i32 %conv12, %conv
  %gep39 = getelementptr inbounds i32, ptr %invariant.gep38, i32 %j.033
  %2 = load i32, ptr %gep39, align 4
  %add17 = add nsw i32 %mul13, %2
  store i32 %add17, ptr %gep39, align 4
  %inc = add nuw nsw i32 %j.033, 1
  %exitcond.not = icmp eq i32 %inc, 32
  br i1 %exitcond.not, label %for.cond.cleanup7, label %for.body8
}
