// Squares n bf16 values. Peano makes a library call of each product.
void square(__bf16 *restrict out, const __bf16 *restrict in, int n) {
  for (int i = 0; i < n; i++)
    out[i] = in[i] * in[i];
}
