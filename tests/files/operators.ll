; Operators that need the loop transformations.
; INPUT: ../../benchmark/operators/argmax_bf16.ll
; RUN: --extractor greedy --fp fast
; AT-MOST: 579 cycles
; INPUT: ../../benchmark/operators/conv3x3_valid_i8.ll
; RUN: --extractor greedy --fp fast
; AT-MOST: 1932 cycles
; INPUT: ../../benchmark/operators/fir_rt_i16.ll
; RUN: --extractor greedy --fp fast
; AT-MOST: 41792 cycles
; INPUT: ../../benchmark/operators/gemv_q4_bf16.ll
; RUN: --extractor greedy --fp fast
; AT-MOST: 6076 cycles
; INPUT: ../../benchmark/operators/pack_signs_i8.ll
; RUN: --extractor greedy --fp fast
; AT-MOST: 206 cycles
; INPUT: ../../benchmark/operators/rgba2hue_u8.ll
; RUN: --extractor greedy --fp fast
; AT-MOST: 5867 cycles
