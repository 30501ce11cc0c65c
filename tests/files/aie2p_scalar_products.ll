; Peano computes both of these on AIE2P's multiplier, which flushes subnormals. So neither may stay.
; RUN:
; LACKS: fmul
; SAYS: made exact: fmul bfloat
; SAYS: made exact: fmul float
target triple = "aie2p"

define bfloat @narrow(bfloat %a, bfloat %b) {
  %product = fmul bfloat %a, %b
  ret bfloat %product
}

define float @widened(bfloat %a, bfloat %b) {
  %x = fpext bfloat %a to float
  %y = fpext bfloat %b to float
  %product = fmul float %x, %y
  ret float %product
}
