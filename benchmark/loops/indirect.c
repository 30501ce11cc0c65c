// Addresses that come from data.
#include "arrays.h"

void look_up(void) { for (int i = 0; i < N; i++) p[i] = q[slot[i]]; }
void look_up_and_add(void) { for (int i = 0; i < N; i++) p[i] += q[r[i] & 1023] * s[i]; }
int sparse_dot(void) { int total = 0; for (int i = 0; i < N; i++) total += p[i] * q[slot[i]]; return total; }
void pick_rows(void) { for (int y = 0; y < SIDE; y++) for (int x = 0; x < SIDE; x++) grid[y][x] = rows[slot[y] & 63][x]; }
void offset_from_memory(void) { int first = slot[0]; for (int i = 0; i < N; i++) p[i] = q[first + i] + 1; }
void pick_array(void) { for (int i = 0; i < N; i++) p[i] = (s[i] < 0 ? q : r)[i]; }
void scatter(void) { for (int i = 0; i < N; i++) p[slot[i]] = q[i]; }
void histogram(void) { for (int i = 0; i < N; i++) p[slot[i]]++; }
