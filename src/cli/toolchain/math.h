/* The host has no C library for the target that stands in for the NPU. These are the functions that kernels use. */
#pragma once

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define M_PI 3.14159265358979323846
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)

#ifdef __cplusplus
extern "C" {
#endif

#define UNARY(name) float name##f(float); double name(double);
#define BINARY(name) float name##f(float, float); double name(double, double);
UNARY(fabs) UNARY(sqrt) UNARY(cbrt) UNARY(erf) UNARY(erfc)
UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh) UNARY(tanh)
UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(round) UNARY(rint) UNARY(nearbyint)
BINARY(fmin) BINARY(fmax) BINARY(copysign) BINARY(pow) BINARY(atan2) BINARY(fmod) BINARY(hypot)
#undef UNARY
#undef BINARY

float fmaf(float, float, float), ldexpf(float, int);
double fma(double, double, double), ldexp(double, int);
long lrintf(float), lroundf(float), lrint(double), lround(double);

#ifdef __cplusplus
}
#endif
