; TensorFlow Lite's two forms: a doubling product and then a rounding shift, or one 64-bit shift.
; RUN: --extractor greedy
; AT-MOST: 3029 cycles
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2-none-unknown-elf"

define void @twice(ptr noalias readonly %x, ptr noalias writeonly %y, i32 %m, i32 %shift, i32 %zero) {
entry:
  %0 = icmp eq i32 %m, -2147483648
  %sh_prom.i = zext nneg i32 %shift to i64
  %notmask.i = shl nsw i64 -1, %sh_prom.i
  %1 = trunc i64 %notmask.i to i32
  %conv.i4 = xor i32 %1, -1
  %shr1.i = ashr i32 %conv.i4, 1
  %conv1.i = sext i32 %m to i64
  br label %for.body

for.cond.cleanup:
  ret void

for.body:
  %i.06 = phi i32 [ 0, %entry ], [ %inc, %high_product.exit ]
  %2 = trunc nuw i32 %i.06 to i20
  %arrayidx = getelementptr inbounds i32, ptr %x, i20 %2
  %3 = load i32, ptr %arrayidx, align 4
  %cmp5.i = icmp eq i32 %3, -2147483648
  %or.cond.i = and i1 %0, %cmp5.i
  br i1 %or.cond.i, label %high_product.exit, label %cond.false.i

cond.false.i:
  %conv.i = sext i32 %3 to i64
  %mul.i = mul nsw i64 %conv.i, %conv1.i
  %cmp.i = icmp sgt i64 %mul.i, -1
  %conv7.i = select i1 %cmp.i, i64 1073741824, i64 -1073741823
  %add.i = add nsw i64 %conv7.i, %mul.i
  %div.i = sdiv i64 %add.i, 2147483648
  %conv8.i = trunc i64 %div.i to i32
  br label %high_product.exit

high_product.exit:
  %cond9.i = phi i32 [ %conv8.i, %cond.false.i ], [ 2147483647, %for.body ]
  %shr.i = ashr i32 %cond9.i, %shift
  %and.i = and i32 %cond9.i, %conv.i4
  %x.lobit.i = lshr i32 %cond9.i, 31
  %add.i5 = add nsw i32 %x.lobit.i, %shr1.i
  %cmp3.i = icmp sgt i32 %and.i, %add.i5
  %conv4.i = zext i1 %cmp3.i to i32
  %add5.i = add i32 %shr.i, %zero
  %add = add i32 %add5.i, %conv4.i
  %cond.i = call i32 @llvm.smin.i32(i32 %add, i32 127)
  %cond5.i = call i32 @llvm.smax.i32(i32 %cond.i, i32 -128)
  %conv = trunc nsw i32 %cond5.i to i8
  %arrayidx3 = getelementptr inbounds i8, ptr %y, i20 %2
  store i8 %conv, ptr %arrayidx3, align 1
  %inc = add nuw nsw i32 %i.06, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}

define void @once(ptr noalias readonly %x, ptr noalias writeonly %y, i32 %m, i32 %shift, i32 %zero) {
entry:
  %conv1 = sext i32 %m to i64
  %add = add nsw i32 %shift, 30
  %sh_prom = zext nneg i32 %add to i64
  %shl = shl nuw i64 1, %sh_prom
  %add3 = add nsw i32 %shift, 31
  %sh_prom4 = zext nneg i32 %add3 to i64
  br label %for.body

for.cond.cleanup:
  ret void

for.body:
  %i.05 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %0 = trunc nuw i32 %i.05 to i20
  %arrayidx = getelementptr inbounds i32, ptr %x, i20 %0
  %1 = load i32, ptr %arrayidx, align 4
  %conv = sext i32 %1 to i64
  %mul = mul nsw i64 %conv, %conv1
  %add2 = add nsw i64 %mul, %shl
  %shr = ashr i64 %add2, %sh_prom4
  %conv5 = trunc i64 %shr to i32
  %add6 = add nsw i32 %conv5, %zero
  %cond.i = call i32 @llvm.smin.i32(i32 %add6, i32 127)
  %cond5.i = call i32 @llvm.smax.i32(i32 %cond.i, i32 -128)
  %conv7 = trunc nsw i32 %cond5.i to i8
  %arrayidx8 = getelementptr inbounds i8, ptr %y, i20 %0
  store i8 %conv7, ptr %arrayidx8, align 1
  %inc = add nuw nsw i32 %i.05, 1
  %exitcond.not = icmp eq i32 %inc, 1024
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}

declare i32 @llvm.smin.i32(i32, i32)

declare i32 @llvm.smax.i32(i32, i32)
