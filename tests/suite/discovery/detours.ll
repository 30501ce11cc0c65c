define void @detours(ptr noalias align 32 %a, ptr noalias align 32 %b, ptr noalias align 32 %sums, ptr noalias align 32 %least) {
entry:
  br label %add
add:
  %i = phi i32 [ 0, %entry ], [ %i.next, %add ]
  %a.at = getelementptr i16, ptr %a, i32 %i
  %b.at = getelementptr i16, ptr %b, i32 %i
  %x = load i16, ptr %a.at
  %y = load i16, ptr %b.at
  %either = or i16 %x, %y
  %both = and i16 %x, %y
  %sum = add i16 %either, %both
  %sum.at = getelementptr i16, ptr %sums, i32 %i
  store i16 %sum, ptr %sum.at
  %i.next = add i32 %i, 1
  %add.more = icmp ult i32 %i.next, 2048
  br i1 %add.more, label %add, label %minimum
minimum:
  %j = phi i32 [ 0, %add ], [ %j.next, %minimum ]
  %p.at = getelementptr i16, ptr %a, i32 %j
  %q.at = getelementptr i16, ptr %b, i32 %j
  %p = load i16, ptr %p.at
  %q = load i16, ptr %q.at
  %total = add i16 %p, %q
  %larger = call i16 @llvm.smax.i16(i16 %p, i16 %q)
  %smaller = sub i16 %total, %larger
  %least.at = getelementptr i16, ptr %least, i32 %j
  store i16 %smaller, ptr %least.at
  %j.next = add i32 %j, 1
  %minimum.more = icmp ult i32 %j.next, 2048
  br i1 %minimum.more, label %minimum, label %exit
exit:
  ret void
}

declare i16 @llvm.smax.i16(i16, i16)
