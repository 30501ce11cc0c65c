; A loop that runs up to a pointer, and the library's fill.
; RUN:
; LACKS: @llvm.memset
; SAYS: line 15: vectorized
; AT-MOST: 239 cycles
target triple = "aie2"

define void @add_up_to(ptr %start, i8 %count) {
entry:
  %words = zext i8 %count to i32
  %end = getelementptr inbounds i32, ptr %start, i32 %words
  br label %loop

loop:
  %at = phi ptr [ %start, %entry ], [ %next, %loop ]
  %x = load i32, ptr %at
  %y = add i32 %x, 3
  store i32 %y, ptr %at
  %next = getelementptr inbounds i32, ptr %at, i32 1
  %more = icmp ult ptr %next, %end
  br i1 %more, label %loop, label %exit

exit:
  ret void
}

define void @fill(ptr %p, i8 %byte) {
  call void @llvm.memset.p0.i32(ptr %p, i8 %byte, i32 1000, i1 false)
  ret void
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
