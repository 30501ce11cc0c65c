; The input's accesses need an aligned buffer too, although their pointer does not show which one.
; RUN:
; HAS: load <
target triple = "aie2"

define void @f(ptr %buffer, i32 %count) {
entry:
  %address = ptrtoint ptr %buffer to i32
  %past_header = add i32 %address, 8
  %base = inttoptr i32 %past_header to ptr
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %base, i32 %i
  %x = load i32, ptr %at, align 4
  %y = add i32 %x, 1
  store i32 %y, ptr %at, align 4
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
