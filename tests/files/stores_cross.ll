; The two stores meet in the middle, though they look alike once the first loop is turned round.
; RUN:
; SAYS: not vectorized
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

define void @f(ptr noalias readonly %a, ptr noalias writeonly %c) {
entry:
  br label %for.body

for.cond.cleanup:
  ret void

for.body:
  %i.08 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.08 to i20
  %arrayidx = getelementptr inbounds i8, ptr %a, i20 %0
  %1 = load i8, ptr %arrayidx, align 1
  %sub = sub nuw nsw i32 63, %i.08
  %2 = trunc nuw nsw i32 %sub to i20
  %arrayidx1 = getelementptr inbounds i8, ptr %c, i20 %2
  store i8 %1, ptr %arrayidx1, align 1
  %arrayidx3 = getelementptr inbounds i8, ptr %c, i20 %0
  store i8 %1, ptr %arrayidx3, align 1
  %inc = add nuw nsw i32 %i.08, 1
  %exitcond.not = icmp eq i32 %inc, 64
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}
