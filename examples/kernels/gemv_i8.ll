; y = w * x for a row-major 32x256 matrix of bytes.
target triple = "aie2"

define void @gemv_i8(ptr noalias %y, ptr %w, ptr %x) {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:
  %row.022 = phi i32 [ 0, %entry ], [ %inc11, %for.cond.cleanup3 ]
  %mul = shl nuw nsw i32 %row.022, 8
  %invariant.gep = getelementptr inbounds i8, ptr %w, i32 %mul
  br label %for.body4

for.cond.cleanup:
  ret void

for.cond.cleanup3:
  %arrayidx9 = getelementptr inbounds i32, ptr %y, i32 %row.022
  store i32 %add8, ptr %arrayidx9, align 4
  %inc11 = add nuw nsw i32 %row.022, 1
  %exitcond23.not = icmp eq i32 %inc11, 32
  br i1 %exitcond23.not, label %for.cond.cleanup, label %for.cond1.preheader

for.body4:
  %k.021 = phi i32 [ 0, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %sum.020 = phi i32 [ 0, %for.cond1.preheader ], [ %add8, %for.body4 ]
  %gep = getelementptr inbounds i8, ptr %invariant.gep, i32 %k.021
  %0 = load i8, ptr %gep, align 1
  %conv = sext i8 %0 to i32
  %arrayidx5 = getelementptr inbounds i8, ptr %x, i32 %k.021
  %1 = load i8, ptr %arrayidx5, align 1
  %conv6 = sext i8 %1 to i32
  %mul7 = mul nsw i32 %conv6, %conv
  %add8 = add nsw i32 %mul7, %sum.020
  %inc = add nuw nsw i32 %k.021, 1
  %exitcond.not = icmp eq i32 %inc, 256
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4
}
