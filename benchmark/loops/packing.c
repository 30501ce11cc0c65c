// Elements that change their places.
#include "arrays.h"

void reverse(void) { for (int i = 0; i < N; i++) p[i] = q[N - 1 - i]; }
void reverse_in_place(void) { for (int i = 0; i < N / 2; i++) { i16 kept = p[i]; p[i] = p[N - 1 - i]; p[N - 1 - i] = kept; } }
void split_pairs(void) { for (int i = 0; i < N; i++) { p[i] = r[2 * i]; q[i] = r[2 * i + 1]; } }
void join_pairs(void) { for (int i = 0; i < N; i++) { r[2 * i] = p[i]; r[2 * i + 1] = q[i]; } }
void add_triples(void) { for (int i = 0; i < N / 2; i++) p[i] = q[3 * i] + q[3 * i + 1] - q[3 * i + 2]; }
void join_triples(void) { for (int i = 0; i < N / 2; i++) { p[3 * i] = q[i]; p[3 * i + 1] = r[i]; p[3 * i + 2] = s[i]; } }
void every_fourth(void) { for (int i = 0; i < N / 2; i++) p[i] = q[4 * i + 1]; }
void two_of_eight(void) { for (int i = 0; i < N / 4; i++) p[i] = q[8 * i] - q[8 * i + 5]; }
void repeat_each(void) { for (int i = 0; i < N; i++) p[i] = q[i / 2] + r[i]; }
void repeat_pattern(void) { for (int i = 0; i < N; i++) p[i] = q[i % 64] * r[i]; }
void swap_neighbours(void) { for (int i = 0; i < N; i++) p[i] = q[i ^ 1]; }
void scale_by_group(void) { for (int i = 0; i < N; i++) p[i] = q[i] * r[i >> 5]; }
void nibbles(void) { for (int i = 0; i < N; i++) p[i] = (slot[i / 2] >> 4 * (i % 2)) & 15; }
void transpose(void) { for (int y = 0; y < SIDE; y++) for (int x = 0; x < SIDE; x++) grid[y][x] = rows[x][y]; }
int compress(void) { int kept = 0; for (int i = 0; i < N; i++) if (q[i] > 0) p[kept++] = q[i]; return kept; }
void expand(void) { int taken = 0; for (int i = 0; i < N; i++) if (r[i] > 0) p[i] = q[taken++]; }
