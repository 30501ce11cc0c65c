; Turns a 16x64 matrix of words into a 64x16 one.
target triple = "aie2"

define void @transpose_i32(ptr noalias %out, ptr %in) {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:
  %row.018 = phi i32 [ 0, %entry ], [ %inc9, %for.cond.cleanup3 ]
  %arrayidx.idx = shl nsw i32 %row.018, 8
  %invariant.gep = getelementptr inbounds i8, ptr %in, i32 %arrayidx.idx
  %invariant.gep20 = getelementptr inbounds i32, ptr %out, i32 %row.018
  br label %for.body4

for.cond.cleanup:
  ret void

for.cond.cleanup3:
  %inc9 = add nuw nsw i32 %row.018, 1
  %exitcond19.not = icmp eq i32 %inc9, 16
  br i1 %exitcond19.not, label %for.cond.cleanup, label %for.cond1.preheader

for.body4:
  %column.017 = phi i32 [ 0, %for.cond1.preheader ], [ %inc, %for.body4 ]
  %gep = getelementptr inbounds i32, ptr %invariant.gep, i32 %column.017
  %0 = load i32, ptr %gep, align 4
  %.idx = shl nsw i32 %column.017, 6
  %gep21 = getelementptr inbounds i8, ptr %invariant.gep20, i32 %.idx
  store i32 %0, ptr %gep21, align 4
  %inc = add nuw nsw i32 %column.017, 1
  %exitcond.not = icmp eq i32 %inc, 64
  br i1 %exitcond.not, label %for.cond.cleanup3, label %for.body4
}
