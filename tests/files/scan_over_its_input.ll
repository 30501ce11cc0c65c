; The store of an exclusive scan does not depend on its own trip's load, so it may not sit on its input.
; RUN:
; SAYS: vectorized
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

define void @f(ptr writeonly %a, ptr readonly %b) {
entry:
  br label %for.body

for.cond.cleanup:
  ret void

for.body:
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %s.05 = phi i32 [ 1, %entry ], [ %add, %for.body ]
  %0 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds i32, ptr %a, i20 %0
  store i32 %s.05, ptr %arrayidx, align 4
  %arrayidx1 = getelementptr inbounds i32, ptr %b, i20 %0
  %1 = load i32, ptr %arrayidx1, align 4
  %add = add nsw i32 %1, %s.05
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 256
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}
