; Two cores call @logarithm. It keeps its table, which leaves the first core no room for that of @root.
; RUN: --set memory.table_bytes=1024
; COUNT: 1 ptrtoint ptr @aie_eqsat.table
target triple = "aie2"

@in = global <32 x i8> zeroinitializer, align 64
@out = global <32 x bfloat> zeroinitializer, align 64

define void @logarithm() noinline {
  %x = load <32 x i8>, ptr @in
  %wide = uitofp <32 x i8> %x to <32 x float>
  %y = call <32 x float> @llvm.log.v32f32(<32 x float> %wide)
  %z = call <32 x float> @llvm.tanh.v32f32(<32 x float> %y)
  %rounded = fptrunc <32 x float> %z to <32 x bfloat>
  store <32 x bfloat> %rounded, ptr @out
  ret void
}

define void @root() noinline {
  %x = load <16 x i8>, ptr @in
  %wide = uitofp <16 x i8> %x to <16 x float>
  %y = call <16 x float> @llvm.sqrt.v16f32(<16 x float> %wide)
  %rounded = fptrunc <16 x float> %y to <16 x bfloat>
  store <16 x bfloat> %rounded, ptr @out
  ret void
}

define void @core_0_2() {
  call void @root()
  call void @logarithm()
  ret void
}

define void @core_0_3() {
  call void @logarithm()
  ret void
}

declare <32 x float> @llvm.log.v32f32(<32 x float>)
declare <32 x float> @llvm.tanh.v32f32(<32 x float>)
declare <16 x float> @llvm.sqrt.v16f32(<16 x float>)
