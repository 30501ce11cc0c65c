// Values that each trip takes from the one before.
#include "arrays.h"

void running_sum(void) { i16 total = 0; for (int i = 0; i < N; i++) { total += q[i]; p[i] = total; } }
void sum_so_far(void) { i16 total = 0; for (int i = 0; i < N; i++) { p[i] = total; total += q[i]; } }
void running_sum_in_memory(void) { for (int i = 1; i < N; i++) p[i] = p[i - 1] + q[i]; }
void running_maximum(void) { i16 most = -32768; for (int i = 0; i < N; i++) { if (q[i] > most) most = q[i]; p[i] = most; } }
void differences(void) { i16 before = 0; for (int i = 0; i < N; i++) { p[i] = q[i] - before; before = q[i]; } }
void differences_in_place(void) { i16 before = 0; for (int i = 0; i < N; i++) { i16 here = p[i]; p[i] = here - before; before = here; } }
void previous_product(void) { i16 before = 1; for (int i = 0; i < N; i++) { i16 here = q[i] * r[i]; p[i] = here + before; before = here; } }
void two_back(void) { i16 one = 0, two = 0; for (int i = 0; i < N; i++) { p[i] = q[i] + one + two; two = one; one = q[i]; } }
int variation(void) { int total = 0; i16 before = 0; for (int i = 0; i < N; i++) { total += q[i] != before; before = q[i]; } return total; }
void decay(void) { for (int i = 1; i < N; i++) p[i] = (p[i - 1] >> 1) + q[i]; }
void fibonacci(void) { for (int i = 2; i < N; i++) p[i] = p[i - 1] + p[i - 2]; }
