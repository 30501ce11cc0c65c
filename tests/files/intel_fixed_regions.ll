; A region next to a predefined register is the real move, and the 4-bit upconversion needs its operand's shape.
; RUN: --cost genx --rewrite-all
; COUNT: 3 rdregion
; COUNT: 1 wrregion

define void @registers() {
  %register = call <4 x i32> @llvm.genx.read.predef.reg.v4i32.v4i32(i32 8, <4 x i32> undef)
  %argument = call <4 x i32> @llvm.genx.rdregioni.v4i32.v4i32.i16(<4 x i32> %register, i32 0, i32 4, i32 1, i16 0, i32 undef)
  %sum = add <4 x i32> %argument, %argument
  %result = call <4 x i32> @llvm.genx.wrregioni.v4i32.v4i32.i16.i1(<4 x i32> undef, <4 x i32> %sum, i32 0, i32 4, i32 1, i16 0, i32 undef, i1 true)
  %done = call <4 x i32> @llvm.genx.write.predef.reg.v4i32.v4i32(i32 9, <4 x i32> %result)
  ret void
}

define <16 x i32> @upconversion(<16 x i32> %table, <64 x i16> %v) {
  %even = call <32 x i16> @llvm.genx.rdregioni.v32i16.v64i16.i16(<64 x i16> %v, i32 0, i32 32, i32 2, i16 0, i32 undef)
  %packed = call <16 x i16> @llvm.genx.rdregioni.v16i16.v32i16.i16(<32 x i16> %even, i32 0, i32 16, i32 2, i16 0, i32 undef)
  %wide = call <16 x i32> @llvm.vc.internal.packed.4bit.upconvert.lut.v16i32.v16i16(<16 x i32> %table, <16 x i16> %packed)
  ret <16 x i32> %wide
}

declare <4 x i32> @llvm.genx.read.predef.reg.v4i32.v4i32(i32, <4 x i32>)
declare <4 x i32> @llvm.genx.rdregioni.v4i32.v4i32.i16(<4 x i32>, i32, i32, i32, i16, i32)
declare <4 x i32> @llvm.genx.wrregioni.v4i32.v4i32.i16.i1(<4 x i32>, <4 x i32>, i32, i32, i32, i16, i32, i1)
declare <4 x i32> @llvm.genx.write.predef.reg.v4i32.v4i32(i32, <4 x i32>)
declare <32 x i16> @llvm.genx.rdregioni.v32i16.v64i16.i16(<64 x i16>, i32, i32, i32, i16, i32)
declare <16 x i16> @llvm.genx.rdregioni.v16i16.v32i16.i16(<32 x i16>, i32, i32, i32, i16, i32)
declare <16 x i32> @llvm.vc.internal.packed.4bit.upconvert.lut.v16i32.v16i16(<16 x i32>, <16 x i16>)
