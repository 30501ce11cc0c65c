; Regions with a run-time offset or mask.
; RUN: --cost genx
; USES: collapse-indirect-read collapse-indirect-write
; COUNT: 3 rdregion
; COUNT: 4 wrregion

define <2 x i32> @direct_within_indirect(<16 x i32> %v, i16 %i) {
  %at = and i16 %i, 28
  %part = call <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32> %v, i32 0, i32 8, i32 1, i16 %at, i32 undef)
  %pair = call <2 x i32> @llvm.genx.rdregioni.v2i32.v8i32.i16(<8 x i32> %part, i32 0, i32 2, i32 1, i16 0, i32 undef)
  ret <2 x i32> %pair
}

define <2 x i32> @indirect_within_direct(<16 x i32> %v, i16 %i) {
  %at = and i16 %i, 12
  %part = call <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32> %v, i32 0, i32 8, i32 1, i16 0, i32 undef)
  %pair = call <2 x i32> @llvm.genx.rdregioni.v2i32.v8i32.i16(<8 x i32> %part, i32 0, i32 2, i32 1, i16 %at, i32 undef)
  ret <2 x i32> %pair
}

define <16 x i32> @masked_within_indirect(<16 x i32> %v, <2 x i32> %x, <2 x i1> %mask, i16 %i) {
  %at = and i16 %i, 28
  %part = call <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32> %v, i32 0, i32 8, i32 1, i16 %at, i32 undef)
  %changed = call <8 x i32> @llvm.genx.wrregioni.v8i32.v2i32.i16.v2i1(<8 x i32> %part, <2 x i32> %x, i32 0, i32 2, i32 1, i16 0, i32 undef, <2 x i1> %mask)
  %whole = call <16 x i32> @llvm.genx.wrregioni.v16i32.v8i32.i16.i1(<16 x i32> %v, <8 x i32> %changed, i32 0, i32 8, i32 1, i16 %at, i32 undef, i1 true)
  ret <16 x i32> %whole
}

; The region names one lane four times, so what is read back is the last lane written, four times.
define <4 x i32> @overlapping(<16 x i32> %v, <4 x i32> %x, i16 %i) {
  %at = and i16 %i, 28
  %written = call <16 x i32> @llvm.genx.wrregioni.v16i32.v4i32.i16.i1(<16 x i32> %v, <4 x i32> %x, i32 0, i32 1, i32 1, i16 %at, i32 undef, i1 true)
  %back = call <4 x i32> @llvm.genx.rdregioni.v4i32.v16i32.i16(<16 x i32> %written, i32 0, i32 1, i32 1, i16 %at, i32 undef)
  ret <4 x i32> %back
}

; A masked write does not cover the one before it.
define <16 x i32> @masked_over_unmasked(<16 x i32> %v, <2 x i32> %x, <2 x i32> %y, <2 x i1> %mask) {
  %first = call <16 x i32> @llvm.genx.wrregioni.v16i32.v2i32.i16.i1(<16 x i32> %v, <2 x i32> %x, i32 0, i32 2, i32 1, i16 8, i32 undef, i1 true)
  %second = call <16 x i32> @llvm.genx.wrregioni.v16i32.v2i32.i16.v2i1(<16 x i32> %first, <2 x i32> %y, i32 0, i32 2, i32 1, i16 8, i32 undef, <2 x i1> %mask)
  ret <16 x i32> %second
}

declare <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32>, i32, i32, i32, i16, i32)
declare <2 x i32> @llvm.genx.rdregioni.v2i32.v8i32.i16(<8 x i32>, i32, i32, i32, i16, i32)
declare <8 x i32> @llvm.genx.wrregioni.v8i32.v2i32.i16.v2i1(<8 x i32>, <2 x i32>, i32, i32, i32, i16, i32, <2 x i1>)
declare <16 x i32> @llvm.genx.wrregioni.v16i32.v8i32.i16.i1(<16 x i32>, <8 x i32>, i32, i32, i32, i16, i32, i1)
declare <16 x i32> @llvm.genx.wrregioni.v16i32.v4i32.i16.i1(<16 x i32>, <4 x i32>, i32, i32, i32, i16, i32, i1)
declare <4 x i32> @llvm.genx.rdregioni.v4i32.v16i32.i16(<16 x i32>, i32, i32, i32, i16, i32)
declare <16 x i32> @llvm.genx.wrregioni.v16i32.v2i32.i16.i1(<16 x i32>, <2 x i32>, i32, i32, i32, i16, i32, i1)
declare <16 x i32> @llvm.genx.wrregioni.v16i32.v2i32.i16.v2i1(<16 x i32>, <2 x i32>, i32, i32, i32, i16, i32, <2 x i1>)
