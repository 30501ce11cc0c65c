; Both sums have the factors of a matrix product, but only %plain is one.
; RUN: --cost aie2
define void @two_sums(ptr noalias %a, ptr noalias %b, ptr noalias %c) {
entry:
  br label %rows
rows:
  %i = phi i32 [ 0, %entry ], [ %i.next, %row.end ]
  br label %columns
columns:
  %j = phi i32 [ 0, %rows ], [ %j.next, %column.end ]
  br label %terms
terms:
  %k = phi i32 [ 0, %columns ], [ %k.next, %terms ]
  %plain = phi i32 [ 0, %columns ], [ %plain.next, %terms ]
  %scaled = phi i32 [ 0, %columns ], [ %scaled.next, %terms ]
  %a.at = getelementptr [16 x i8], ptr %a, i32 %i, i32 %k
  %b.at = getelementptr [16 x i8], ptr %b, i32 %k, i32 %j
  %a.narrow = load i8, ptr %a.at
  %b.narrow = load i8, ptr %b.at
  %a.wide = sext i8 %a.narrow to i32
  %b.wide = sext i8 %b.narrow to i32
  %product = mul i32 %a.wide, %b.wide
  %eighth = ashr i32 %product, 3
  %plain.next = add i32 %plain, %product
  %scaled.next = add i32 %scaled, %eighth
  %k.next = add i32 %k, 1
  %k.more = icmp ult i32 %k.next, 16
  br i1 %k.more, label %terms, label %column.end
column.end:
  %both = xor i32 %scaled.next, %plain.next
  %c.at = getelementptr [16 x i32], ptr %c, i32 %i, i32 %j
  store i32 %both, ptr %c.at
  %j.next = add i32 %j, 1
  %j.more = icmp ult i32 %j.next, 16
  br i1 %j.more, label %columns, label %row.end
row.end:
  %i.next = add i32 %i, 1
  %i.more = icmp ult i32 %i.next, 16
  br i1 %i.more, label %rows, label %exit
exit:
  ret void
}
