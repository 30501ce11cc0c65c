; Applies a Q12 gain to 1,024 samples in place, with rounding and saturation.
target triple = "aie2"

define void @gain_i16(ptr %samples, i16 signext %gain) {
entry:
  %conv1 = sext i16 %gain to i32
  br label %for.body

for.cond.cleanup:
  ret void

for.body:
  %i.018 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds i16, ptr %samples, i32 %i.018
  %0 = load i16, ptr %arrayidx, align 2
  %conv = sext i16 %0 to i32
  %mul = mul nsw i32 %conv, %conv1
  %add = add nsw i32 %mul, 2048
  %shr = ashr i32 %add, 12
  %cond = tail call i32 @llvm.smax.i32(i32 %shr, i32 -32768)
  %cond9 = tail call i32 @llvm.smin.i32(i32 %cond, i32 32767)
  %conv10 = trunc nsw i32 %cond9 to i16
  store i16 %conv10, ptr %arrayidx, align 2
  %inc = add nuw nsw i32 %i.018, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}

declare i32 @llvm.smax.i32(i32, i32)

declare i32 @llvm.smin.i32(i32, i32)
