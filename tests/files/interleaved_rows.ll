; The two halves of all the rows interleave, so a test of the whole nest would fail. That of one row passes.
; Over all rows, each half spans 14 x %half bytes.
; RUN: --cost aie2
; SAYS: lanes at a time
; LACKS: mul i32 %half, 14
define void @interleaved_rows(ptr noalias %x, ptr noalias %y, i32 %half) {
entry:
  %any = icmp sgt i32 %half, 0
  %width = shl i32 %half, 1
  br i1 %any, label %rows, label %exit
rows:
  %r = phi i32 [ 0, %entry ], [ %r.next, %latch ]
  %start = mul i32 %r, %width
  br label %row
row:
  %i = phi i32 [ 0, %rows ], [ %i.next, %row ]
  %at = add i32 %start, %i
  %from = getelementptr i16, ptr %x, i32 %at
  %low = getelementptr i16, ptr %y, i32 %at
  %high = getelementptr i16, ptr %low, i32 %half
  %value = load i16, ptr %from
  %negated = sub i16 0, %value
  store i16 %value, ptr %low
  store i16 %negated, ptr %high
  %i.next = add nuw nsw i32 %i, 1
  %i.more = icmp ne i32 %i.next, %half
  br i1 %i.more, label %row, label %latch
latch:
  %r.next = add nuw nsw i32 %r, 1
  %r.more = icmp ne i32 %r.next, 4
  br i1 %r.more, label %rows, label %exit
exit:
  ret void
}
