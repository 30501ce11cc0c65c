; An exact division spills little if its masks come first and its widened sums stay in accumulators. So a routine for it
; fits beside the frame of the loop that calls it.
; RUN: --cost aie2p --extractor greedy --set memory.stack_bytes=512
; AT-MOST: 201 stack

define <16 x float> @divide(<16 x float> %a, <16 x float> %b) {
  %quotient = fdiv <16 x float> %a, %b
  ret <16 x float> %quotient
}
