; A float just below the least normal number rounds up to it. `--fp flush` may not make it zero, as AIE2P's converter
; might.
; RUN: --fp flush
; USES: aie2p-bf16-narrow
; RUN: --fp fast
; USES: aie2p-bf16-narrow-flush

target triple = "aie2p"

define <32 x bfloat> @narrow(<32 x float> %x) {
  %y = fptrunc <32 x float> %x to <32 x bfloat>
  ret <32 x bfloat> %y
}
