; LLVM counts a loop of two trips with a flag.
; RUN: --cost aie2 --extractor greedy
; USES: tidy-loops
; SAYS: vectorized
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"

define void @f(ptr noalias readonly %in, ptr noalias writeonly %out, i32 %w) {
entry:
  br label %for.cond1.preheader

for.cond1.preheader:
  %c.013 = phi i32 [ 0, %entry ], [ %inc13, %for.cond.cleanup3 ]
  br label %for.body4

for.cond.cleanup:
  ret void

for.cond.cleanup3:
  %0 = trunc nuw i32 %c.013 to i20
  %arrayidx11 = getelementptr inbounds i16, ptr %out, i20 %0
  store i16 %spec.select, ptr %arrayidx11, align 2
  %inc13 = add nuw nsw i32 %c.013, 1
  %exitcond.not = icmp eq i32 %inc13, 256
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.cond1.preheader

for.body4:
  %cmp2 = phi i1 [ true, %for.cond1.preheader ], [ false, %for.body4 ]
  %dy.012 = phi i32 [ 0, %for.cond1.preheader ], [ 1, %for.body4 ]
  %best.011 = phi i16 [ -32768, %for.cond1.preheader ], [ %spec.select, %for.body4 ]
  %mul = mul nuw nsw i32 %dy.012, %w
  %add = add nsw i32 %mul, %c.013
  %1 = trunc i32 %add to i20
  %arrayidx = getelementptr inbounds i16, ptr %in, i20 %1
  %2 = load i16, ptr %arrayidx, align 2
  %spec.select = call i16 @llvm.smax.i16(i16 %2, i16 %best.011)
  br i1 %cmp2, label %for.body4, label %for.cond.cleanup3
}

declare i16 @llvm.smax.i16(i16, i16)
