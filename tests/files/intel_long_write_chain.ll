; A write at the end of a chain that is too long to fit as a whole still merges with the moves next to it.
; RUN: --cost genx
; USES: merge-writes
; LACKS: rdregion

define <32 x i32> @f(<32 x i32> %w0, i32 %x, <2 x i32> %y) {
  %x0 = add i32 %x, 1
  %w1 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w0, i32 %x0, i32 0, i32 1, i32 0, i16 0, i32 undef, i1 true)
  %x1 = add i32 %x, 2
  %w2 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w1, i32 %x1, i32 0, i32 1, i32 0, i16 4, i32 undef, i1 true)
  %x2 = add i32 %x, 3
  %w3 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w2, i32 %x2, i32 0, i32 1, i32 0, i16 8, i32 undef, i1 true)
  %x3 = add i32 %x, 4
  %w4 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w3, i32 %x3, i32 0, i32 1, i32 0, i16 12, i32 undef, i1 true)
  %x4 = add i32 %x, 5
  %w5 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w4, i32 %x4, i32 0, i32 1, i32 0, i16 16, i32 undef, i1 true)
  %x5 = add i32 %x, 6
  %w6 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w5, i32 %x5, i32 0, i32 1, i32 0, i16 20, i32 undef, i1 true)
  %x6 = add i32 %x, 7
  %w7 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w6, i32 %x6, i32 0, i32 1, i32 0, i16 24, i32 undef, i1 true)
  %x7 = add i32 %x, 8
  %w8 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w7, i32 %x7, i32 0, i32 1, i32 0, i16 28, i32 undef, i1 true)
  %x8 = add i32 %x, 9
  %w9 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w8, i32 %x8, i32 0, i32 1, i32 0, i16 32, i32 undef, i1 true)
  %x9 = add i32 %x, 10
  %w10 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w9, i32 %x9, i32 0, i32 1, i32 0, i16 36, i32 undef, i1 true)
  %x10 = add i32 %x, 11
  %w11 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w10, i32 %x10, i32 0, i32 1, i32 0, i16 40, i32 undef, i1 true)
  %x11 = add i32 %x, 12
  %w12 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w11, i32 %x11, i32 0, i32 1, i32 0, i16 44, i32 undef, i1 true)
  %x12 = add i32 %x, 13
  %w13 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w12, i32 %x12, i32 0, i32 1, i32 0, i16 48, i32 undef, i1 true)
  %x13 = add i32 %x, 14
  %w14 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w13, i32 %x13, i32 0, i32 1, i32 0, i16 52, i32 undef, i1 true)
  %x14 = add i32 %x, 15
  %w15 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w14, i32 %x14, i32 0, i32 1, i32 0, i16 56, i32 undef, i1 true)
  %x15 = add i32 %x, 16
  %w16 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w15, i32 %x15, i32 0, i32 1, i32 0, i16 60, i32 undef, i1 true)
  %x16 = add i32 %x, 17
  %w17 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w16, i32 %x16, i32 0, i32 1, i32 0, i16 64, i32 undef, i1 true)
  %x17 = add i32 %x, 18
  %w18 = call <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32> %w17, i32 %x17, i32 0, i32 1, i32 0, i16 68, i32 undef, i1 true)
  %part = call <8 x i32> @llvm.genx.rdregioni.v8i32.v32i32.i16(<32 x i32> %w18, i32 0, i32 8, i32 1, i16 64, i32 undef)
  %changed = call <8 x i32> @llvm.genx.wrregioni.v8i32.v2i32.i16.i1(<8 x i32> %part, <2 x i32> %y, i32 0, i32 2, i32 1, i16 16, i32 undef, i1 true)
  %whole = call <32 x i32> @llvm.genx.wrregioni.v32i32.v8i32.i16.i1(<32 x i32> %w18, <8 x i32> %changed, i32 0, i32 8, i32 1, i16 64, i32 undef, i1 true)
  ret <32 x i32> %whole
}

declare <32 x i32> @llvm.genx.wrregioni.v32i32.i32.i16.i1(<32 x i32>, i32, i32, i32, i32, i16, i32, i1)
declare <8 x i32> @llvm.genx.rdregioni.v8i32.v32i32.i16(<32 x i32>, i32, i32, i32, i16, i32)
declare <8 x i32> @llvm.genx.wrregioni.v8i32.v2i32.i16.i1(<8 x i32>, <2 x i32>, i32, i32, i32, i16, i32, i1)
declare <32 x i32> @llvm.genx.wrregioni.v32i32.v8i32.i16.i1(<32 x i32>, <8 x i32>, i32, i32, i32, i16, i32, i1)
