; Straight from the front end: stack slots, an index that is loaded on every trip, and a conditional store.
; RUN: --cost aie2 --fp fast --extractor greedy
; USES: promote-slots
; LACKS: alloca
; AT-MOST: 294 cycles
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"

define void @pick(ptr noalias %ids, ptr noalias %table, ptr noalias %out) {
entry:
  %ids.addr = alloca ptr, align 4
  %table.addr = alloca ptr, align 4
  %out.addr = alloca ptr, align 4
  %t = alloca i32, align 4
  %d = alloca i32, align 4
  store ptr %ids, ptr %ids.addr, align 4
  store ptr %table, ptr %table.addr, align 4
  store ptr %out, ptr %out.addr, align 4
  store i32 0, ptr %t, align 4
  br label %for.cond

for.cond:
  %0 = load i32, ptr %t, align 4
  %cmp = icmp slt i32 %0, 8
  br i1 %cmp, label %for.body, label %for.end10

for.body:
  store i32 0, ptr %d, align 4
  br label %for.cond1

for.cond1:
  %1 = load i32, ptr %d, align 4
  %cmp2 = icmp slt i32 %1, 64
  br i1 %cmp2, label %for.body3, label %for.end

for.body3:
  %2 = load ptr, ptr %table.addr, align 4
  %3 = load ptr, ptr %ids.addr, align 4
  %4 = load i32, ptr %t, align 4
  %arrayidx = getelementptr inbounds i8, ptr %3, i32 %4
  %5 = load i8, ptr %arrayidx, align 1
  %conv = zext i8 %5 to i32
  %mul = mul nsw i32 %conv, 64
  %6 = load i32, ptr %d, align 4
  %add = add nsw i32 %mul, %6
  %arrayidx4 = getelementptr inbounds i16, ptr %2, i32 %add
  %7 = load i16, ptr %arrayidx4, align 2
  %8 = load ptr, ptr %out.addr, align 4
  %9 = load i32, ptr %t, align 4
  %mul5 = mul nsw i32 %9, 64
  %10 = load i32, ptr %d, align 4
  %add6 = add nsw i32 %mul5, %10
  %arrayidx7 = getelementptr inbounds i16, ptr %8, i32 %add6
  store i16 %7, ptr %arrayidx7, align 2
  br label %for.inc

for.inc:
  %11 = load i32, ptr %d, align 4
  %inc = add nsw i32 %11, 1
  store i32 %inc, ptr %d, align 4
  br label %for.cond1

for.end:
  br label %for.inc8

for.inc8:
  %12 = load i32, ptr %t, align 4
  %inc9 = add nsw i32 %12, 1
  store i32 %inc9, ptr %t, align 4
  br label %for.cond

for.end10:
  ret void
}

define void @relu(ptr %x) {
entry:
  %x.addr = alloca ptr, align 4
  %i = alloca i32, align 4
  store ptr %x, ptr %x.addr, align 4
  store i32 0, ptr %i, align 4
  br label %for.cond

for.cond:
  %0 = load i32, ptr %i, align 4
  %cmp = icmp slt i32 %0, 256
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %1 = load ptr, ptr %x.addr, align 4
  %2 = load i32, ptr %i, align 4
  %arrayidx = getelementptr inbounds bfloat, ptr %1, i32 %2
  %3 = load bfloat, ptr %arrayidx, align 2
  %cmp1 = fcmp olt bfloat %3, 0xR0000
  br i1 %cmp1, label %if.then, label %if.end

if.then:
  %4 = load ptr, ptr %x.addr, align 4
  %5 = load i32, ptr %i, align 4
  %arrayidx2 = getelementptr inbounds bfloat, ptr %4, i32 %5
  store bfloat 0xR0000, ptr %arrayidx2, align 2
  br label %if.end

if.end:
  br label %for.inc

for.inc:
  %6 = load i32, ptr %i, align 4
  %inc = add nsw i32 %6, 1
  store i32 %inc, ptr %i, align 4
  br label %for.cond

for.end:
  ret void
}
