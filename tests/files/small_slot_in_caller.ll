; Peano may inline @fetch. A load that is wider than the caller's slot would then count as not touching it.
; RUN: --cost aie2 --disable inline
; LACKS: load <8 x i32>
target triple = "aie2"

define internal <8 x i16> @fetch(ptr noalias %from) {
  %x = load <8 x i16>, ptr %from, align 2
  ret <8 x i16> %x
}

define <8 x i16> @caller(<8 x i16> %x) {
  %slot = alloca <8 x i16>, align 16
  store <8 x i16> %x, ptr %slot, align 16
  %y = call <8 x i16> @fetch(ptr %slot)
  ret <8 x i16> %y
}
