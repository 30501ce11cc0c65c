; The largest of 1,000 words, which is not a whole number of vectors.
target triple = "aie2"

define i32 @peak_i32(ptr %words) {
entry:
  br label %for.body

for.cond.cleanup:
  ret i32 %.peak.0

for.body:
  %i.010 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %peak.09 = phi i32 [ -2147483648, %entry ], [ %.peak.0, %for.body ]
  %arrayidx = getelementptr inbounds i32, ptr %words, i32 %i.010
  %0 = load i32, ptr %arrayidx, align 4
  %.peak.0 = tail call i32 @llvm.smax.i32(i32 %0, i32 %peak.09)
  %inc = add nuw nsw i32 %i.010, 1
  %exitcond.not = icmp eq i32 %inc, 1000
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}

declare i32 @llvm.smax.i32(i32, i32)
