; Each stage can be printed.
; INPUT: ../../examples/kernels/gemv_i8.ll
; RUN: --extractor greedy --dump loops
; SAYS: = fold
; SAYS: store e
; RUN: --extractor greedy --dump passes
; SAYS: define void @gemv_i8(
; RUN: --extractor greedy --dump import
; SAYS: = loop with index v
; RUN: --extractor greedy --dump plan
; SAYS: ; by plan-nest
; RUN: --extractor greedy --dump extract
; SAYS: = llvm.aie2.
; RUN: --extractor greedy --dump emit
; SAYS: @llvm.aie2.
