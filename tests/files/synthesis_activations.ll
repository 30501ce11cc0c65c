; The operators that mlir-aie publishes counts for: 727 cycles for tanh, 1434 for SiLU and 1439 for GELU.
; INPUT: ../../benchmark/operators/tanh_bf16.ll
; RUN: --fp fast --assume n=1024
; HAS: bf.mul16
; AT-MOST: 593 cycles
; AT-MOST: 2002 bytes
;
; INPUT: ../../benchmark/operators/silu_bf16.ll
; RUN: --fp fast --assume n=1024
; AT-MOST: 1304 cycles
; AT-MOST: 2864 bytes
;
; Its formula is long, but its recipe is not, so its loop is pipelined deeply too.
; INPUT: ../../benchmark/operators/gelu_tanh_bf16.ll
; RUN: --fp fast --assume n=1024
; AT-MOST: 1285 cycles
; AT-MOST: 2604 bytes
;
; Both ends of its positive half are 1.05 x, which is no line in the bits.
; INPUT: ../../benchmark/activations/selu_bf16.ll
; RUN: --fp fast --assume n=1024
; AT-MOST: 868 cycles
;
; INPUT: ../../benchmark/activations/swiglu_bf16.ll
; RUN: --fp fast --assume n=1024
; AT-MOST: 1436 cycles
;
; Its exact results take 7 KiB, but fit as lines and residuals.
; INPUT: ../../benchmark/operators/silu_bf16.ll
; RUN: --assume n=1024
; SAYS: synthesized, with 2016 bytes of tables
; AT-MOST: 5209 cycles
