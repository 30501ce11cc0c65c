// The logarithm of the logistic function, on n bf16 values, computed in float.
// call: @log_sigmoid_bf16(bf16[1024], bf16[1024], i32 1024)
#include "k.h"

void log_sigmoid_bf16(const bf16 *__restrict x, bf16 *__restrict y, int n) {
  for (int i = 0; i < n; i++) {
    float v = x[i];
    y[i] = (bf16)(fminf(v, 0.0f) - log1pf(expf(-fabsf(v))));
  }
}
