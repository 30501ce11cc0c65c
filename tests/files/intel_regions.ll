; Direct regions compose through bitcasts and extensions, and are fitted again.
; RUN: --cost genx
; USES: fit-read fit-writes truncate-by-region read-before-extending
; COUNT: 3 rdregion
; COUNT: 1 wrregion
; LACKS: trunc
; RUN: --cost genx --disable region-collapse
; COUNT: 2 wrregion

define <4 x i16> @read_of_read(<16 x i32> %v) {
  %half = call <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32> %v, i32 0, i32 8, i32 1, i16 32, i32 undef)
  %words = bitcast <8 x i32> %half to <16 x i16>
  %some = call <4 x i16> @llvm.genx.rdregioni.v4i16.v16i16.i16(<16 x i16> %words, i32 0, i32 4, i32 2, i16 2, i32 undef)
  ret <4 x i16> %some
}

define <16 x i32> @write_into_part(<16 x i32> %v, <2 x i32> %x) {
  %part = call <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32> %v, i32 0, i32 8, i32 1, i16 32, i32 undef)
  %changed = call <8 x i32> @llvm.genx.wrregioni.v8i32.v2i32.i16.i1(<8 x i32> %part, <2 x i32> %x, i32 0, i32 2, i32 1, i16 8, i32 undef, i1 true)
  %whole = call <16 x i32> @llvm.genx.wrregioni.v16i32.v8i32.i16.i1(<16 x i32> %v, <8 x i32> %changed, i32 0, i32 8, i32 1, i16 32, i32 undef, i1 true)
  ret <16 x i32> %whole
}

define <8 x i16> @truncated(<16 x i32> %v) {
  %half = call <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32> %v, i32 0, i32 8, i32 1, i16 32, i32 undef)
  %low = trunc <8 x i32> %half to <8 x i16>
  ret <8 x i16> %low
}

define <4 x i32> @extended(<64 x i8> %v) {
  %half = call <32 x i8> @llvm.genx.rdregioni.v32i8.v64i8.i16(<64 x i8> %v, i32 0, i32 32, i32 1, i16 32, i32 undef)
  %wide = sext <32 x i8> %half to <32 x i32>
  %some = call <4 x i32> @llvm.genx.rdregioni.v4i32.v32i32.i16(<32 x i32> %wide, i32 0, i32 4, i32 1, i16 16, i32 undef)
  ret <4 x i32> %some
}

declare <8 x i32> @llvm.genx.rdregioni.v8i32.v16i32.i16(<16 x i32>, i32, i32, i32, i16, i32)
declare <4 x i16> @llvm.genx.rdregioni.v4i16.v16i16.i16(<16 x i16>, i32, i32, i32, i16, i32)
declare <8 x i32> @llvm.genx.wrregioni.v8i32.v2i32.i16.i1(<8 x i32>, <2 x i32>, i32, i32, i32, i16, i32, i1)
declare <16 x i32> @llvm.genx.wrregioni.v16i32.v8i32.i16.i1(<16 x i32>, <8 x i32>, i32, i32, i32, i16, i32, i1)
declare <32 x i8> @llvm.genx.rdregioni.v32i8.v64i8.i16(<64 x i8>, i32, i32, i32, i16, i32)
declare <4 x i32> @llvm.genx.rdregioni.v4i32.v32i32.i16(<32 x i32>, i32, i32, i32, i16, i32)
