; A tile in a pinned global: part of a row is replaced by part of another, through nested regions.
; aie-eqsat regions.ll --cost genx
target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
target triple = "spir64-unknown-unknown"

@tile = internal global <32 x i32> undef, align 128 #1

define dllexport spir_kernel void @regions(i64 "VCArgumentKind"="0" "VCArgumentIOKind"="0" "VCArgumentDesc"="svmptr_t" %in, i64 "VCArgumentKind"="0" "VCArgumentIOKind"="0" "VCArgumentDesc"="svmptr_t" %out) #0 {
  %data = call <32 x i32> @llvm.genx.svm.block.ld.v32i32.i64(i64 %in)
  call void @llvm.genx.vstore.v32i32.p0v32i32(<32 x i32> %data, <32 x i32>* @tile)
  %view = call <32 x i32> @llvm.genx.vload.v32i32.p0v32i32(<32 x i32>* @tile)
  %lower = call <16 x i32> @llvm.genx.rdregioni.v16i32.v32i32.i16(<32 x i32> %view, i32 0, i32 16, i32 1, i16 0, i32 undef)
  %odd = call <4 x i32> @llvm.genx.rdregioni.v4i32.v16i32.i16(<16 x i32> %lower, i32 0, i32 4, i32 2, i16 4, i32 undef)
  %spread = call <16 x i32> @llvm.genx.wrregioni.v16i32.v4i32.i16.i1(<16 x i32> %lower, <4 x i32> %odd, i32 0, i32 4, i32 1, i16 32, i32 undef, i1 true)
  %again = call <4 x i32> @llvm.genx.rdregioni.v4i32.v16i32.i16(<16 x i32> %spread, i32 0, i32 4, i32 0, i16 36, i32 undef)
  %upper = call <16 x i32> @llvm.genx.rdregioni.v16i32.v32i32.i16(<32 x i32> %view, i32 0, i32 16, i32 1, i16 64, i32 undef)
  %changed = call <16 x i32> @llvm.genx.wrregioni.v16i32.v4i32.i16.i1(<16 x i32> %upper, <4 x i32> %again, i32 0, i32 4, i32 1, i16 16, i32 undef, i1 true)
  %whole = call <32 x i32> @llvm.genx.wrregioni.v32i32.v16i32.i16.i1(<32 x i32> %view, <16 x i32> %changed, i32 0, i32 16, i32 1, i16 64, i32 undef, i1 true)
  call void @llvm.genx.vstore.v32i32.p0v32i32(<32 x i32> %whole, <32 x i32>* @tile)
  %result = call <32 x i32> @llvm.genx.vload.v32i32.p0v32i32(<32 x i32>* @tile)
  call void @llvm.genx.svm.block.st.i64.v32i32(i64 %out, <32 x i32> %result)
  ret void
}

declare <32 x i32> @llvm.genx.svm.block.ld.v32i32.i64(i64)
declare void @llvm.genx.svm.block.st.i64.v32i32(i64, <32 x i32>)
declare <32 x i32> @llvm.genx.vload.v32i32.p0v32i32(<32 x i32>*)
declare void @llvm.genx.vstore.v32i32.p0v32i32(<32 x i32>, <32 x i32>*)
declare <16 x i32> @llvm.genx.rdregioni.v16i32.v32i32.i16(<32 x i32>, i32, i32, i32, i16, i32)
declare <4 x i32> @llvm.genx.rdregioni.v4i32.v16i32.i16(<16 x i32>, i32, i32, i32, i16, i32)
declare <16 x i32> @llvm.genx.wrregioni.v16i32.v4i32.i16.i1(<16 x i32>, <4 x i32>, i32, i32, i32, i16, i32, i1)
declare <32 x i32> @llvm.genx.wrregioni.v32i32.v16i32.i16.i1(<32 x i32>, <16 x i32>, i32, i32, i32, i16, i32, i1)

attributes #0 = { "VCFunction" "VCSLMSize"="0" }
attributes #1 = { "genx_volatile" "VCVolatile" "VCGlobalVariable" }
