// The arctangent, on n bf16 values, computed in float.
// call: @arctangent_bf16(bf16[1024], bf16[1024], i32 1024)
#include "k.h"

void arctangent_bf16(const bf16 *__restrict x, bf16 *__restrict y, int n) {
  for (int i = 0; i < n; i++) {
    float v = x[i];
    y[i] = (bf16)(atanf(v));
  }
}
