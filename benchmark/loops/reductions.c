// Loops that fold their elements into a few values.
#include "arrays.h"

i16 sum(void) { i16 total = 0; for (int i = 0; i < N; i++) total += p[i]; return total; }
int wide_sum(void) { int total = 0; for (int i = 0; i < N; i++) total += p[i]; return total; }
int dot(void) { int total = 0; for (int i = 0; i < N; i++) total += p[i] * q[i]; return total; }
i16 product(void) { i16 total = 1; for (int i = 0; i < N; i++) total *= p[i]; return total; }
i16 parity(void) { i16 bits = 0; for (int i = 0; i < N; i++) bits ^= p[i]; return bits; }
i16 largest(void) { i16 most = p[0]; for (int i = 1; i < N; i++) if (p[i] > most) most = p[i]; return most; }
int largest_size(void) { int most = 0; for (int i = 0; i < N; i++) { int size = p[i] < 0 ? -p[i] : p[i]; if (size > most) most = size; } return most; }
int spread(void) { i16 low = 32767, high = -32768; for (int i = 0; i < N; i++) { if (p[i] < low) low = p[i]; if (p[i] > high) high = p[i]; } return high - low; }
int sum_of_positive(void) { int total = 0; for (int i = 0; i < N; i++) if (p[i] > 0) total += p[i]; return total; }
int count_equal(i16 key) { int count = 0; for (int i = 0; i < N; i++) count += p[i] == key; return count; }
int distance(void) { int total = 0; for (int i = 0; i < N; i++) total += p[i] > q[i] ? p[i] - q[i] : q[i] - p[i]; return total; }
i16 sum_and_store(void) { i16 total = 0; for (int i = 0; i < N; i++) { p[i] = q[i] + r[i]; total += p[i]; } return total; }
i16 sum_then_clear(void) { i16 total = 0; for (int i = 0; i < N; i++) { total += p[i]; p[i] = q[i]; } return total; }
i16 two_terms_a_trip(void) { i16 total = 0; for (int i = 0; i < N; i++) { total += p[i]; total -= q[i]; } return total; }
void sum_in_memory(void) { for (int i = 0; i < N; i++) t[0] += p[i]; }
int sum_of_every_other(void) { int total = 0; for (int i = 0; i < N; i++) total += p[2 * i]; return total; }
int sum_of_grid(void) { int total = 0; for (int y = 0; y < SIDE; y++) for (int x = 0; x < SIDE; x++) total += grid[y][x]; return total; }
void row_sums(void) { for (int y = 0; y < SIDE; y++) { i16 total = 0; for (int x = 0; x < SIDE; x++) total += grid[y][x]; p[y] = total; } }
void column_sums(void) { for (int x = 0; x < SIDE; x++) { i16 total = 0; for (int y = 0; y < SIDE; y++) total += grid[y][x]; p[x] = total; } }
void convolution(void) { for (int i = 0; i < N; i++) { i16 total = 0; for (int k = 0; k < 16; k++) total += q[i + 15 - k] * r[k]; p[i] = total; } }
