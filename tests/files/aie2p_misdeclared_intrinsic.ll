; AIE2's intrinsic of this name takes <8 x i64>. Renaming it does not port it.
; RUN:
; FAILS: is declared with the wrong types: it takes (<16 x float>)
target triple = "aie2p"

declare <16 x bfloat> @llvm.aie2p.v16accfloat.to.v16bf16(<8 x i64>)

define <16 x bfloat> @narrow(<16 x float> %x) {
  %y = fptrunc <16 x float> %x to <16 x bfloat>
  ret <16 x bfloat> %y
}
