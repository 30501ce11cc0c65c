; Offsets have 20 bits, so 524288 is -524288 and still lies four bytes after 524284.
; RUN:
; COUNT: 3 load i32
; SAYS: wrap round the width of an address
target datalayout = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
target triple = "aie2"
define i32 @reload(ptr align 4 %buffer) {
  %before = getelementptr i8, ptr %buffer, i32 -524284
  %address = ptrtoint ptr %before to i32
  %base = inttoptr i32 %address to ptr
  %low = getelementptr i8, ptr %base, i32 524284
  %high = getelementptr i8, ptr %base, i32 524288
  %old = load i32, ptr %high, align 4
  store i64 -1, ptr %low, align 4
  %new = load i32, ptr %high, align 4
  %pair = insertelement <2 x i32> zeroinitializer, i32 %old, i32 0
  %tripled = mul <2 x i32> %pair, <i32 3, i32 3>
  %first = extractelement <2 x i32> %tripled, i32 0
  %result = sub i32 %first, %new
  ret i32 %result
}

; Each trip reads what the one before has stored.
define void @recurrence(ptr align 4 %buffer) {
entry:
  %before = getelementptr i8, ptr %buffer, i32 -524284
  %address = ptrtoint ptr %before to i32
  %base = inttoptr i32 %address to ptr
  %low = getelementptr i8, ptr %base, i32 524284
  %high = getelementptr i8, ptr %base, i32 524288
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %low, i32 %i
  %to = getelementptr i32, ptr %high, i32 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  store i32 %y, ptr %to
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, 128
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
