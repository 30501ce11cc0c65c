; Other spellings of a reduction. In @nested, the inner sum runs across the lanes of the outer one.
; RUN: --fp flush
; HAS: @llvm.aie2.vmax.ltbf16
; AT-MOST: 552 cycles
target triple = "aie2"

define i32 @nested(ptr %a) {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:
  %i.019 = phi i32 [ 0, %entry ], [ %inc8, %for.cond.cleanup3 ]
  %c.018 = phi i32 [ 0, %entry ], [ %xor, %for.cond.cleanup3 ]
  %arrayidx.idx = shl nsw i32 %i.019, 5
  %invariant.gep = getelementptr inbounds i8, ptr %a, i32 %arrayidx.idx
  br label %for.body4

for.cond.cleanup:
  ret i32 %xor

for.cond.cleanup3:
  %mul6 = mul nsw i32 %add5, 3
  %xor = xor i32 %mul6, %c.018
  %inc8 = add nuw nsw i32 %i.019, 1
  %exitcond20.not = icmp eq i32 %inc8, 64
  br i1 %exitcond20.not, label %for.cond.cleanup, label %for.cond1.preheader

for.body4:
  %j.017 = phi i32 [ 0, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %s.016 = phi i32 [ 0, %for.cond1.preheader ], [ %add5, %for.body4 ]
  %gep = getelementptr inbounds i32, ptr %invariant.gep, i32 %j.017
  %0 = load i32, ptr %gep, align 4
  %add5 = add nsw i32 %0, %s.016
  %inc = add nuw nsw i32 %j.017, 1
  %exitcond.not = icmp eq i32 %inc, 8
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4
}

define i32 @subtracted(ptr %a, i32 %n) {
entry:
  %cmp4 = icmp sgt i32 %n, 0
  br i1 %cmp4, label %for.body, label %for.cond.cleanup

for.cond.cleanup:
  %c.0.lcssa = phi i32 [ 5, %entry ], [ %sub, %for.body ]
  ret i32 %c.0.lcssa

for.body:
  %i.06 = phi i32 [ %inc, %for.body ], [ 0, %entry ]
  %c.05 = phi i32 [ %sub, %for.body ], [ 5, %entry ]
  %arrayidx = getelementptr inbounds i16, ptr %a, i32 %i.06
  %0 = load i16, ptr %arrayidx, align 2
  %conv = sext i16 %0 to i32
  %sub = sub nsw i32 %c.05, %conv
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, %n
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}

define bfloat @peak(ptr %a) {
entry:
  %0 = load bfloat, ptr %a, align 2
  br label %for.body

for.cond.cleanup:
  ret bfloat %.m.0

for.body:
  %i.012 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %m.011 = phi bfloat [ %0, %entry ], [ %.m.0, %for.body ]
  %arrayidx1 = getelementptr inbounds bfloat, ptr %a, i32 %i.012
  %1 = load bfloat, ptr %arrayidx1, align 2
  %cmp2 = fcmp ogt bfloat %1, %m.011
  %.m.0 = select i1 %cmp2, bfloat %1, bfloat %m.011
  %inc = add nuw nsw i32 %i.012, 1
  %exitcond.not = icmp eq i32 %inc, 256
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}
