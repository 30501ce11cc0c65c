; One example of each kind of plan.
; INPUT: ../../examples/kernels/hadamard_bf16.ll
; RUN: --fp flush
; USES: store-prefix
; SAYS: lanes at a time
; INPUT: ../../examples/kernels/gain_i16.ll
; RUN:
; HAS: .srs(
; AT-MOST: 96 cycles
; INPUT: ../../examples/kernels/peak_i32.ll
; RUN:
; SAYS: along its reduction
; INPUT: ../../examples/kernels/gemm_i8.ll
; RUN: --extractor greedy
; SAYS: matrix products
; USES: collapse-into-source
; AT-MOST: 336 cycles
; INPUT: ../../examples/kernels/smooth_i16.ll
; RUN: --extractor greedy
; SAYS: convolutions
; INPUT: ../../examples/kernels/transpose_i32.ll
; RUN:
; SAYS: transposed tiles
; USES: transpose-registers
; INPUT: ../../examples/kernels/dequantize_i8.ll
; RUN: --fp fast
; AT-MOST: 196 cycles
