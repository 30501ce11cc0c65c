// SELU, on n bf16 values, computed in float.
// call: @selu_bf16(bf16[1024], bf16[1024], i32 1024)
#include "k.h"

void selu_bf16(const bf16 *__restrict x, bf16 *__restrict y, int n) {
  for (int i = 0; i < n; i++) {
    float v = x[i];
    y[i] = (bf16)(1.05070099f * (v > 0.0f ? v : 1.67326324f * expm1f(v)));
  }
}
