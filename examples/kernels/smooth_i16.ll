; A filter of 8 taps over 512 samples, scaled by 2^-8.
target triple = "aie2"

define void @smooth_i16(ptr noalias %out, ptr %in, ptr %taps) {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:
  %i.022 = phi i32 [ 0, %entry ], [ %inc11, %for.cond.cleanup3 ]
  %0 = getelementptr inbounds i16, ptr %in, i32 %i.022
  br label %for.body4

for.cond.cleanup:
  ret void

for.cond.cleanup3:
  %shr = lshr i32 %add7, 8
  %conv8 = trunc i32 %shr to i16
  %arrayidx9 = getelementptr inbounds i16, ptr %out, i32 %i.022
  store i16 %conv8, ptr %arrayidx9, align 2
  %inc11 = add nuw nsw i32 %i.022, 1
  %exitcond23.not = icmp eq i32 %inc11, 512
  br i1 %exitcond23.not, label %for.cond.cleanup, label %for.cond1.preheader

for.body4:
  %tap.021 = phi i32 [ 0, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %sum.020 = phi i32 [ 0, %for.cond1.preheader ], [ %add7, %for.body4 ]
  %arrayidx = getelementptr inbounds i16, ptr %0, i32 %tap.021
  %1 = load i16, ptr %arrayidx, align 2
  %conv = sext i16 %1 to i32
  %arrayidx5 = getelementptr inbounds i16, ptr %taps, i32 %tap.021
  %2 = load i16, ptr %arrayidx5, align 2
  %conv6 = sext i16 %2 to i32
  %mul = mul nsw i32 %conv6, %conv
  %add7 = add nsw i32 %mul, %sum.020
  %inc = add nuw nsw i32 %tap.021, 1
  %exitcond.not = icmp eq i32 %inc, 8
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4
}
