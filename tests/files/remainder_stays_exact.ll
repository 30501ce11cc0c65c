; The recipe for a remainder ends in a product, which the short forms must leave alone.
; RUN: --cost aie2 --fp fast --extractor greedy
; HAS: __mulsf3
define float @remainder(float %a, float %b) {
  %rest = frem float %a, %b
  ret float %rest
}
