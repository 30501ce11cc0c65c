; A table from an earlier run counts against `memory.table_bytes`.
; RUN: --set memory.table_bytes=1024
; LACKS: load.4x
;
; RUN: --set memory.table_bytes=2048
; HAS: load.4x
target triple = "aie2"

@aie_eqsat.table.0123456789abcdef = internal constant [1024 x i8] zeroinitializer, align 32

define <16 x bfloat> @root(<16 x i8> %x, ptr %earlier) {
  store ptr @aie_eqsat.table.0123456789abcdef, ptr %earlier
  %wide = uitofp <16 x i8> %x to <16 x float>
  %root = call <16 x float> @llvm.sqrt.v16f32(<16 x float> %wide)
  %y = fptrunc <16 x float> %root to <16 x bfloat>
  ret <16 x bfloat> %y
}

declare <16 x float> @llvm.sqrt.v16f32(<16 x float>)
