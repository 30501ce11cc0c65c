; LLVM's vectorizer has given this sum two lanes. They are joined again, so that it can have 32.
; RUN: --cost aie2
; USES: unpack-sums
; SAYS: vectorized along its reduction
; AT-MOST: 152 cycles
define i32 @total(ptr align 32 %samples, i32 %start) {
entry:
  %first = insertelement <2 x i32> zeroinitializer, i32 %start, i32 0
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sums = phi <2 x i32> [ %first, %entry ], [ %added, %loop ]
  %at = getelementptr i16, ptr %samples, i32 %i
  %pair = load <2 x i16>, ptr %at, align 2
  %wide = sext <2 x i16> %pair to <2 x i32>
  %added = add <2 x i32> %wide, %sums
  %next = add i32 %i, 2
  %more = icmp ult i32 %next, 1024
  br i1 %more, label %loop, label %exit
exit:
  %total = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %added)
  ret i32 %total
}

declare i32 @llvm.vector.reduce.add.v2i32(<2 x i32>)
