; A load that may never run promises no alignment.
; RUN: --extractor greedy
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

@buf = local_unnamed_addr global [1100 x i8] zeroinitializer, align 1

define void @f(ptr noalias readonly %c, ptr noalias writeonly %o) {
entry:
  br label %for.body

for.cond.cleanup:
  ret void

for.body:
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %cond.end ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds i8, ptr %c, i20 %0
  %1 = load i8, ptr %arrayidx, align 1
  %cmp1 = icmp eq i8 %1, 77
  br i1 %cmp1, label %cond.true, label %cond.end

cond.true:
  %arrayidx3 = getelementptr inbounds i32, ptr getelementptr inbounds (i8, ptr @buf, i20 1), i20 %0
  %2 = load i32, ptr %arrayidx3, align 4
  br label %cond.end

cond.end:
  %cond = phi i32 [ %2, %cond.true ], [ 0, %for.body ]
  %arrayidx4 = getelementptr inbounds i32, ptr %o, i20 %0
  store i32 %cond, ptr %arrayidx4, align 4
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 256
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}
