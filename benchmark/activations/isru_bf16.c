// The inverse square root unit, on n bf16 values, computed in float.
// call: @isru_bf16(bf16[1024], bf16[1024], i32 1024)
#include "k.h"

void isru_bf16(const bf16 *__restrict x, bf16 *__restrict y, int n) {
  for (int i = 0; i < n; i++) {
    float v = x[i];
    y[i] = (bf16)(v / sqrtf(1.0f + 0.5f * v * v));
  }
}
