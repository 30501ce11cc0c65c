// Gemma's cap on logits, on n bf16 values, computed in float.
// call: @soft_cap_bf16(bf16[1024], bf16[1024], i32 1024)
#include "k.h"

void soft_cap_bf16(const bf16 *__restrict x, bf16 *__restrict y, int n) {
  for (int i = 0; i < n; i++) {
    float v = x[i];
    y[i] = (bf16)(30.0f * tanhf(v / 30.0f));
  }
}
