; The tables of a module's functions share `memory.table_bytes`. The first two functions have the same table, and the third
; would need another.
; RUN: --set memory.table_bytes=1024
; COUNT: 2 ptrtoint ptr @aie_eqsat.table
; SAYS: slowed by a lack of table memory
;
; RUN:
; COUNT: 3 ptrtoint ptr @aie_eqsat.table
target triple = "aie2p"

define <32 x bfloat> @gamma(<32 x i8> %x) {
  %wide = uitofp <32 x i8> %x to <32 x float>
  %logarithm = call <32 x float> @llvm.log.v32f32(<32 x float> %wide)
  %y = fptrunc <32 x float> %logarithm to <32 x bfloat>
  ret <32 x bfloat> %y
}

define <16 x bfloat> @gamma_again(<16 x i8> %x) {
  %word = zext <16 x i8> %x to <16 x i32>
  %wide = sitofp <16 x i32> %word to <16 x float>
  %logarithm = call <16 x float> @llvm.log.v16f32(<16 x float> %wide)
  %y = fptrunc <16 x float> %logarithm to <16 x bfloat>
  ret <16 x bfloat> %y
}

define <16 x bfloat> @root(<16 x i8> %x) {
  %wide = uitofp <16 x i8> %x to <16 x float>
  %root = call <16 x float> @llvm.sqrt.v16f32(<16 x float> %wide)
  %y = fptrunc <16 x float> %root to <16 x bfloat>
  ret <16 x bfloat> %y
}

declare <32 x float> @llvm.log.v32f32(<32 x float>)
declare <16 x float> @llvm.log.v16f32(<16 x float>)
declare <16 x float> @llvm.sqrt.v16f32(<16 x float>)
