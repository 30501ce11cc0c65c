// Softplus, which is its input from 20 up, on n bf16 values, computed in float.
// call: @softplus_bf16(bf16[1024], bf16[1024], i32 1024)
#include "k.h"

void softplus_bf16(const bf16 *__restrict x, bf16 *__restrict y, int n) {
  for (int i = 0; i < n; i++) {
    float v = x[i];
    y[i] = (bf16)(v > 20.0f ? v : log1pf(expf(v)));
  }
}
