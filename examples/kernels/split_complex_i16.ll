; Separates 512 interleaved complex samples into their two parts.
target triple = "aie2"

define void @split_complex_i16(ptr noalias %real, ptr noalias %imaginary, ptr %pairs) {
entry:
  br label %for.body

for.cond.cleanup:
  ret void

for.body:
  %i.011 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %mul = shl nuw nsw i32 %i.011, 1
  %arrayidx = getelementptr inbounds i16, ptr %pairs, i32 %mul
  %0 = load i16, ptr %arrayidx, align 2
  %arrayidx1 = getelementptr inbounds i16, ptr %real, i32 %i.011
  store i16 %0, ptr %arrayidx1, align 2
  %add = or disjoint i32 %mul, 1
  %arrayidx3 = getelementptr inbounds i16, ptr %pairs, i32 %add
  %1 = load i16, ptr %arrayidx3, align 2
  %arrayidx4 = getelementptr inbounds i16, ptr %imaginary, i32 %i.011
  store i16 %1, ptr %arrayidx4, align 2
  %inc = add nuw nsw i32 %i.011, 1
  %exitcond.not = icmp eq i32 %inc, 512
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}
