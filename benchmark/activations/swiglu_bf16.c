// SwiGLU: SiLU of one input times another, with no rounding between them.
// call: @swiglu_bf16(bf16[1024], bf16[1024], bf16[1024], i32 1024)
#include "k.h"

void swiglu_bf16(const bf16 *__restrict gate, const bf16 *__restrict up, bf16 *__restrict y, int n) {
  for (int i = 0; i < n; i++) {
    float v = gate[i];
    y[i] = (bf16)((float)up[i] * v / (1.0f + expf(-v)));
  }
}
