// Softsign, on n bf16 values, computed in float.
// call: @softsign_bf16(bf16[1024], bf16[1024], i32 1024)
#include "k.h"

void softsign_bf16(const bf16 *__restrict x, bf16 *__restrict y, int n) {
  for (int i = 0; i < n; i++) {
    float v = x[i];
    y[i] = (bf16)(v / (1.0f + fabsf(v)));
  }
}
