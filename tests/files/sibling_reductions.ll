; The second reduction of each row uses the first, and both run along the same axis.
; RUN:
; SAYS: along its reduction
target triple = "aie2"

define void @spread(ptr noalias %out, ptr %rows) {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:
  %i.037 = phi i32 [ 0, %entry ], [ %inc20, %for.cond.cleanup9 ]
  %arrayidx.idx = shl nsw i32 %i.037, 7
  %invariant.gep = getelementptr inbounds i8, ptr %rows, i32 %arrayidx.idx
  br label %for.body4

for.cond.cleanup:
  ret void

for.body4:
  %j.034 = phi i32 [ 0, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %sum.033 = phi i32 [ 0, %for.cond1.preheader ], [ %add5, %for.body4 ]
  %gep = getelementptr inbounds i32, ptr %invariant.gep, i32 %j.034
  %0 = load i32, ptr %gep, align 4
  %add5 = add nsw i32 %0, %sum.033
  %inc = add nuw nsw i32 %j.034, 1
  %exitcond.not = icmp eq i32 %inc, 32
  br i1 %exitcond.not, label %for.body10.preheader, label %for.body4

for.body10.preheader:
  %arrayidx13.idx = shl nsw i32 %i.037, 7
  %invariant.gep40 = getelementptr inbounds i8, ptr %rows, i32 %arrayidx13.idx
  br label %for.body10

for.cond.cleanup9:
  %arrayidx18 = getelementptr inbounds i32, ptr %out, i32 %i.037
  store i32 %add14, ptr %arrayidx18, align 4
  %inc20 = add nuw nsw i32 %i.037, 1
  %exitcond39.not = icmp eq i32 %inc20, 8
  br i1 %exitcond39.not, label %for.cond.cleanup, label %for.cond1.preheader

for.body10:
  %j6.036 = phi i32 [ %inc16, %for.body10 ], [ 0, %for.body10.preheader ]
  %mixed.035 = phi i32 [ %add14, %for.body10 ], [ 0, %for.body10.preheader ]
  %gep41 = getelementptr inbounds i32, ptr %invariant.gep40, i32 %j6.036
  %1 = load i32, ptr %gep41, align 4
  %xor = xor i32 %1, %add5
  %add14 = add nsw i32 %xor, %mixed.035
  %inc16 = add nuw nsw i32 %j6.036, 1
  %exitcond38.not = icmp eq i32 %inc16, 32
  br i1 %exitcond38.not, label %for.cond.cleanup9, label %for.body10
}
