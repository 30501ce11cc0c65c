; Mixes two rows of pixels: out[i] = (3 * a[i] + b[i] + 2) >> 2, for a run-time width.
target triple = "aie2"

define void @blend_u8(ptr noalias %out, ptr %a, ptr %b, i32 %width) {
entry:
  %cmp10 = icmp sgt i32 %width, 0
  br i1 %cmp10, label %for.body, label %for.cond.cleanup

for.cond.cleanup:
  ret void

for.body:
  %i.011 = phi i32 [ %inc, %for.body ], [ 0, %entry ]
  %arrayidx = getelementptr inbounds i8, ptr %a, i32 %i.011
  %0 = load i8, ptr %arrayidx, align 1
  %conv = zext i8 %0 to i16
  %mul = mul nuw nsw i16 %conv, 3
  %arrayidx1 = getelementptr inbounds i8, ptr %b, i32 %i.011
  %1 = load i8, ptr %arrayidx1, align 1
  %conv2 = zext i8 %1 to i16
  %add = add nuw nsw i16 %conv2, 2
  %add3 = add nuw nsw i16 %add, %mul
  %shr = lshr i16 %add3, 2
  %conv4 = trunc nuw i16 %shr to i8
  %arrayidx5 = getelementptr inbounds i8, ptr %out, i32 %i.011
  store i8 %conv4, ptr %arrayidx5, align 1
  %inc = add nuw nsw i32 %i.011, 1
  %exitcond.not = icmp eq i32 %inc, %width
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}
