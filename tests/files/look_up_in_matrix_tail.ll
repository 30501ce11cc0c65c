; A last block that overlapped the one before would look up what that one has stored.
; RUN: --extractor greedy
; SAYS: vectorized
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

define void @f(ptr noalias %A, ptr noalias %B, ptr noalias %C, ptr noalias readonly %T) {
entry:
  call void @llvm.assume(i1 true) [ "align"(ptr %A, i32 64) ]
  call void @llvm.assume(i1 true) [ "align"(ptr %B, i32 64) ]
  call void @llvm.assume(i1 true) [ "align"(ptr %C, i32 64) ]
  br label %for.cond1.preheader

for.cond1.preheader:
  %i.020 = phi i32 [ 0, %entry ], [ %inc27, %for.cond.cleanup3 ]
  %mul = shl nuw nsw i32 %i.020, 9
  %mul15 = shl nuw nsw i32 %i.020, 3
  br label %for.cond5.preheader

for.cond.cleanup:
  ret void

for.cond5.preheader:
  %j.019 = phi i32 [ 0, %for.cond1.preheader ], [ %inc24, %for.cond.cleanup7 ]
  br label %for.body8

for.cond.cleanup3:
  %inc27 = add nuw nsw i32 %i.020, 1
  %exitcond22.not = icmp eq i32 %inc27, 7
  br i1 %exitcond22.not, label %for.cond.cleanup, label %for.cond1.preheader

for.cond.cleanup7:
  %or = or i32 %add14, 262144
  %add16 = add nuw nsw i32 %j.019, %mul15
  %0 = trunc nuw i32 %add16 to i20
  %arrayidx17 = getelementptr inbounds i32, ptr %C, i20 %0
  %1 = load i32, ptr %arrayidx17, align 4
  %2 = trunc i32 %1 to i20
  %arrayidx18 = getelementptr inbounds i32, ptr %T, i20 %2
  %3 = load i32, ptr %arrayidx18, align 4
  %add19 = add nsw i32 %3, %or
  store i32 %add19, ptr %arrayidx17, align 4
  %inc24 = add nuw nsw i32 %j.019, 1
  %exitcond21.not = icmp eq i32 %inc24, 8
  br i1 %exitcond21.not, label %for.cond.cleanup3, label %for.cond5.preheader

for.body8:
  %k.018 = phi i32 [ 0, %for.cond5.preheader ], [ %inc, %for.body8 ]
  %s.017 = phi i32 [ 0, %for.cond5.preheader ], [ %add14, %for.body8 ]
  %add = add nuw nsw i32 %k.018, %mul
  %4 = trunc nuw i32 %add to i20
  %arrayidx = getelementptr inbounds i8, ptr %A, i20 %4
  %5 = load i8, ptr %arrayidx, align 1
  %conv = sext i8 %5 to i32
  %mul9 = shl nuw nsw i32 %k.018, 3
  %add10 = add nuw nsw i32 %mul9, %j.019
  %6 = trunc nuw i32 %add10 to i20
  %arrayidx11 = getelementptr inbounds i8, ptr %B, i20 %6
  %7 = load i8, ptr %arrayidx11, align 1
  %conv12 = sext i8 %7 to i32
  %mul13 = mul nsw i32 %conv12, %conv
  %add14 = add nsw i32 %mul13, %s.017
  %inc = add nuw nsw i32 %k.018, 1
  %exitcond.not = icmp eq i32 %inc, 512
  br i1 %exitcond.not, label %for.cond.cleanup7, label %for.body8
}

declare void @llvm.assume(i1)
