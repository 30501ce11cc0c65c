; The exact functions of libm have inline forms.
; RUN: --cost aie2 --set memory.program_bytes=262144
define i32 @of_lrintf(float %x) {
  %r = call i32 @lrintf(float %x)
  ret i32 %r
}

define i64 @of_llround(double %x) {
  %r = call i64 @llround(double %x)
  ret i64 %r
}

define i32 @of_lround_i32_bf16(bfloat %x) {
  %r = call i32 @llvm.lround.i32.bf16(bfloat %x)
  ret i32 %r
}

define <16 x i32> @of_lrint_v16i32_v16f32(<16 x float> %x) {
  %r = call <16 x i32> @llvm.lrint.v16i32.v16f32(<16 x float> %x)
  ret <16 x i32> %r
}

define float @of_ldexpf(float %x, i32 %y) {
  %r = call float @ldexpf(float %x, i32 %y)
  ret float %r
}

define double @of_scalbn(double %x, i32 %y) {
  %r = call double @scalbn(double %x, i32 %y)
  ret double %r
}

define <16 x float> @of_ldexp_v16f32_v16i32(<16 x float> %x, <16 x i32> %y) {
  %r = call <16 x float> @llvm.ldexp.v16f32.v16i32(<16 x float> %x, <16 x i32> %y)
  ret <16 x float> %r
}

define half @of_ldexp_f16_i16(half %x, i16 %y) {
  %r = call half @llvm.ldexp.f16.i16(half %x, i16 %y)
  ret half %r
}

define double @of_trunc(double %x) {
  %r = call double @trunc(double %x)
  ret double %r
}

define double @of_fdim(double %x, double %y) {
  %r = call double @fdim(double %x, double %y)
  ret double %r
}

define float @of_logbf(float %x) {
  %r = call float @logbf(float %x)
  ret float %r
}

define double @of_nextafter(double %x, double %y) {
  %r = call double @nextafter(double %x, double %y)
  ret double %r
}

declare i32 @lrintf(float)
declare i64 @llround(double)
declare i32 @llvm.lround.i32.bf16(bfloat)
declare <16 x i32> @llvm.lrint.v16i32.v16f32(<16 x float>)
declare float @ldexpf(float, i32)
declare double @scalbn(double, i32)
declare <16 x float> @llvm.ldexp.v16f32.v16i32(<16 x float>, <16 x i32>)
declare half @llvm.ldexp.f16.i16(half, i16)
declare double @trunc(double)
declare double @fdim(double, double)
declare float @logbf(float)
declare double @nextafter(double, double)
