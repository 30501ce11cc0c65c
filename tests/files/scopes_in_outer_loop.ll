; Each row is apart from its copy, yet a later row may be an earlier copy. So the promise is made again for each row.
; RUN: --cost aie2
; HAS: !noalias
; COUNT: 1 noalias.scope.decl
define void @rows(ptr %in, ptr %out) {
entry:
  br label %row
row:
  %start = phi i32 [ 0, %entry ], [ %end, %sent ]
  br label %copy
copy:
  %i = phi i32 [ 0, %row ], [ %next, %copy ]
  %at = add i32 %start, %i
  %from = getelementptr i16, ptr %in, i32 %at
  %to = getelementptr i16, ptr %out, i32 %at
  %x = load i16, ptr %from
  store i16 %x, ptr %to
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 32
  br i1 %more, label %copy, label %sent
sent:
  call void @llvm.aie2.release(i32 48, i32 1)
  %end = add i32 %start, 32
  %again = icmp ne i32 %end, 128
  br i1 %again, label %row, label %exit
exit:
  ret void
}

declare void @llvm.aie2.release(i32, i32)
