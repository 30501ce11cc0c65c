; LLVM packs its own tests for overlap into vectors of pointers.
; RUN: --cost aie2
; LACKS: x ptr>
define i1 @below(ptr %a, ptr %b, ptr %c) {
  %one = insertelement <2 x ptr> poison, ptr %a, i32 0
  %starts = insertelement <2 x ptr> %one, ptr %b, i32 1
  %ends = getelementptr i8, <2 x ptr> %starts, <2 x i32> <i32 64, i32 128>
  %other = insertelement <2 x ptr> poison, ptr %c, i32 0
  %limits = shufflevector <2 x ptr> %other, <2 x ptr> poison, <2 x i32> zeroinitializer
  %tests = icmp ult <2 x ptr> %ends, %limits
  %bits = bitcast <2 x i1> %tests to i2
  %both = icmp eq i2 %bits, -1
  ret i1 %both
}
