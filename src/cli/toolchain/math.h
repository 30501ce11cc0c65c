/* The host has no C library for the target that stands in for the NPU. These are the functions that kernels use. */
#pragma once

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define M_PI 3.14159265358979323846
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_LOG2E 1.4426950408889634074
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)

#ifdef __cplusplus
/* C++ computes a function of floats as a float. */
#define OVERLOAD(name, parameters, ...) extern "C++" inline float name parameters { return name##f(__VA_ARGS__); }
extern "C" {
#else
#define OVERLOAD(name, parameters, ...)
#endif

#define UNARY(name) float name##f(float); double name(double); OVERLOAD(name, (float x), x)
#define BINARY(name) float name##f(float, float); double name(double, double); OVERLOAD(name, (float x, float y), x, y)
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
OVERLOAD(fma, (float x, float y, float z), x, y, z) OVERLOAD(ldexp, (float x, int n), x, n)
#undef OVERLOAD

#ifdef __cplusplus
}
#endif
