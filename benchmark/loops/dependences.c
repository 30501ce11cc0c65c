// Loops whose trips touch one another's elements.
#include "arrays.h"

void independent(void) { for (int i = 0; i < N; i++) p[i] = q[i] + 7; }
void in_place(void) { for (int i = 0; i < N; i++) p[i] = p[i] * q[i] - r[i]; }
void read_ahead(void) { for (int i = 0; i < N; i++) p[i] = p[i + 1] + q[i]; }
void read_far_ahead(void) { for (int i = 0; i < N; i++) p[i] = p[i + 40] - q[i]; }
void read_self_and_ahead(void) { for (int i = 0; i < N; i++) p[i] = p[i] + p[i + 1] + q[i]; }
void write_far_ahead(void) { for (int i = 0; i < N; i++) p[i + 64] = p[i] + q[i]; }
void write_sixteen_ahead(void) { for (int i = 0; i < N; i++) p[i + 16] = p[i] ^ q[i]; }
void write_four_ahead(void) { for (int i = 0; i < N; i++) p[i + 4] = p[i] + q[i]; }
void shift_up_backwards(void) { for (int i = N - 1; i >= 0; i--) p[i + 1] = p[i] + q[i]; }
void backwards(void) { for (int i = N - 1; i >= 0; i--) p[i] = q[i] + r[i]; }
void upper_from_lower(void) { for (int i = 0; i < N; i++) p[N + i] = p[i] + q[i]; }
void odd_from_even(void) { for (int i = 0; i < N; i++) p[2 * i + 1] = p[2 * i] + q[i]; }
void distance_at_run_time(int k) { for (int i = 0; i < N / 2; i++) p[i] = p[i + k] + q[i]; }
void reads_first(void) { for (int i = 1; i < N; i++) p[i] = p[0] + q[i]; }
void reads_middle(void) { for (int i = 0; i < N; i++) p[i] = p[N / 2] + q[i]; }
void producer_after_consumer(void) { for (int i = 0; i < N; i++) { r[i] = p[i] + s[i]; p[i + 1] = q[i] * s[i]; } }
void producer_before_consumer(void) { for (int i = 0; i < N; i++) { p[i + 1] = q[i] + s[i]; r[i] = p[i] - s[i]; } }
void consumer_reads_ahead(void) { for (int i = 0; i < N; i++) { p[i] = q[i] * s[i]; r[i] = p[i + 1] + s[i]; } }
void crossed_pair(void) { for (int i = 1; i < N; i++) { p[i] = q[i - 1] + r[i]; q[i] = p[i + 1] * s[i]; } }
void overwritten_next_trip(void) { for (int i = 0; i < N; i++) { p[i] = q[i] + r[i]; p[i + 1] = q[i] - s[i]; } }
void stored_twice(void) { for (int i = 0; i < N; i++) { p[i] = q[i] + r[i]; s[i] = p[i] * t[i]; p[i] = s[i] + p[i + 1]; } }
void beside_a_recurrence(void) { for (int i = 1; i < N; i++) { p[i] += q[i] * r[i]; s[i] = s[i - 1] * 3 + t[i]; } }
void feeds_a_recurrence(void) { for (int i = 1; i < N; i++) { p[i] = q[i] * r[i] + t[i]; s[i] = (s[i - 1] >> 1) + p[i]; } }
void swap(void) { for (int i = 0; i < N; i++) { i16 kept = p[i]; p[i] = q[i]; q[i] = kept; } }
void down_each_row(void) { for (int y = 1; y < SIDE; y++) for (int x = 0; x < SIDE; x++) grid[y][x] = grid[y - 1][x] + rows[y][x]; }
void down_each_column(void) { for (int x = 0; x < SIDE; x++) for (int y = 1; y < SIDE; y++) grid[y][x] = grid[y - 1][x] * rows[y][x]; }
void diagonal_wave(void) { for (int y = 1; y < SIDE; y++) for (int x = 1; x < SIDE; x++) grid[y][x] = grid[y - 1][x - 1] + rows[y][x]; }
void columns_first(void) { for (int x = 0; x < SIDE; x++) for (int y = 0; y < SIDE; y++) grid[y][x] = rows[y][x] + more[y][x]; }
void triangle(void) { for (int y = 0; y < SIDE; y++) for (int x = y; x < SIDE; x++) grid[y][x] = rows[y][x] - more[y][x]; }
