; The e-graph decides: without the vector plans, or with a dear multiplier, another program is the cheapest.
; INPUT: ../../examples/square.ll
; RUN: --cost aie2
; HAS: @llvm.aie2.bf.mul16.conf
; IN-ORDER: get.ctrl.reg ... set.ctrl.reg(i32 6, i32 12) ... load ... bf.mul16.conf ... store ... br i1 ... %callers.mode)
; LACKS: fmul
; AT-MOST: 127 cycles
; USES: plan-nest fit-width fit-aie2-moves
; SAYS: line 9: vectorized
; SAYS: --fp flush gives
; RUN: --cost aie2 --disable vectorize-joint
; SLOWER: 10
; RUN: --cost aie2 --fp flush
; AT-MOST: 82 cycles
; RUN: --cost aie2 --set ops.bf16_multiply.repeat=100000
; LACKS: @llvm.aie2.bf.mul16.conf
; SLOWER: 100
; RUN: --disable no-such-family
; FAILS: no rule or family has that name
