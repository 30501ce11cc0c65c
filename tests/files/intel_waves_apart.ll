; Reductions that must be neither joined, merged, moved nor dropped.
; RUN: --cost xe --rewrite-all
; COUNT: 12 WaveAll.i32

define i32 @two_blocks(i32 %x) {
entry:
  %all = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %x, i8 0, i1 true, i32 0)
  %odd = trunc i32 %x to i1
  br i1 %odd, label %then, label %else
then:
  %some = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %x, i8 0, i1 true, i32 0)
  %both = sub i32 %all, %some
  ret i32 %both
else:
  ret i32 0
}

; Its operand is invariant, but fewer lanes take part on each trip.
define i32 @in_a_loop(i32 %x) {
entry:
  %trips = and i32 %x, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %all = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %x, i8 0, i1 true, i32 0)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %trips
  br i1 %more, label %loop, label %done
done:
  ; Each lane has kept the sum of its own last trip, so that is no longer uniform.
  %top = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %all, i8 5, i1 true, i32 0)
  ret i32 %top
}

define i32 @dependent(i32 %x, i32 %y) {
  %first = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %x, i8 0, i1 true, i32 0)
  %mixed = xor i32 %first, %y
  %second = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %mixed, i8 0, i1 true, i32 0)
  ret i32 %second
}

define i32 @other_operation(i32 %x, i32 %y) {
  %sum = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %x, i8 0, i1 true, i32 0)
  %top = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %y, i8 5, i1 true, i32 0)
  %both = sub i32 %sum, %top
  ret i32 %both
}

; The call may retire lanes.
define i32 @across_a_call(i32 %x) {
  %before = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %x, i8 0, i1 true, i32 0)
  call void @other()
  %after = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %x, i8 0, i1 true, i32 0)
  %both = sub i32 %before, %after
  ret i32 %both
}

define spir_kernel void @sum_of_uniform(i32 %x, i16 %id, ptr addrspace(1) %out) {
  %sum = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %x, i8 0, i1 true, i32 0)
  %own = zext i16 %id to i32
  %top = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 %own, i8 3, i1 true, i32 0)
  %both = add i32 %sum, %top
  store i32 %both, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.genx.GenISA.WaveAll.i32(i32, i8, i1, i32)
declare void @other()
