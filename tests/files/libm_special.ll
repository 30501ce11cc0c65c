; erf, expm1, log1p, tan, atan and atan2 have inline forms, which `verify` holds to their error.
; RUN: --cost aie2 --set memory.program_bytes=262144 --disable synthesis
; USES: special atan2 double-special double-atan2 special-16-bits
define float @of_erff(float %x) {
  %r = call float @erff(float %x)
  ret float %r
}

define float @of_expm1f(float %x) {
  %r = call float @expm1f(float %x)
  ret float %r
}

define float @of_log1pf(float %x) {
  %r = call float @log1pf(float %x)
  ret float %r
}

define float @of_tanf(float %x) {
  %r = call float @tanf(float %x)
  ret float %r
}

define <16 x bfloat> @of_atan_v16bf16(<16 x bfloat> %x) {
  %r = call <16 x bfloat> @llvm.atan.v16bf16(<16 x bfloat> %x)
  ret <16 x bfloat> %r
}

define <16 x float> @of_atan2_v16f32(<16 x float> %x, <16 x float> %y) {
  %r = call <16 x float> @llvm.atan2.v16f32(<16 x float> %x, <16 x float> %y)
  ret <16 x float> %r
}

define double @of_erf(double %x) {
  %r = call double @erf(double %x)
  ret double %r
}

define double @of_expm1(double %x) {
  %r = call double @expm1(double %x)
  ret double %r
}

define double @of_log1p(double %x) {
  %r = call double @log1p(double %x)
  ret double %r
}

define double @of_tan(double %x) {
  %r = call double @tan(double %x)
  ret double %r
}

define double @of_atan2(double %x, double %y) {
  %r = call double @atan2(double %x, double %y)
  ret double %r
}

declare float @erff(float)
declare float @expm1f(float)
declare float @log1pf(float)
declare float @tanf(float)
declare <16 x bfloat> @llvm.atan.v16bf16(<16 x bfloat>)
declare <16 x float> @llvm.atan2.v16f32(<16 x float>, <16 x float>)
declare double @erf(double)
declare double @expm1(double)
declare double @log1p(double)
declare double @tan(double)
declare double @atan2(double, double)
