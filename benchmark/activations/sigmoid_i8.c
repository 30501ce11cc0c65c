// A quantized logistic function: dequantize, compute in float, quantize.
// call: @sigmoid_i8(i8[1024], i8[1024], i32 1024)
#include "k.h"

void sigmoid_i8(const i8 *__restrict x, i8 *__restrict y, int n) {
  for (int i = 0; i < n; i++) y[i] = (i8)((int)(255.0f / (1.0f + expf(-0.0625f * x[i])) + 0.5f) - 128);
}
