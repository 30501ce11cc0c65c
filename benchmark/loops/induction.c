// Counters, pointers and temporaries that go from trip to trip.
#include "arrays.h"

void second_counter(void) { int j = 5; for (int i = 0; i < N; i++) p[j++] = q[i] + r[i]; }
void two_steps_a_trip(void) { int j = 0; for (int i = 0; i < N; i++) { p[j++] = q[i] + r[i]; p[j++] = q[i] - r[i]; } }
void counter_down(void) { int j = N; for (int i = 0; i < N; i++) p[i] = q[--j]; }
void counter_through_nest(void) { int k = 0; for (int y = 0; y < SIDE / 2; y++) for (int x = 0; x < SIDE; x++) p[k++] = grid[y][x] + rows[y][x]; }
void counter_in_both_arms(void) { int j = -1; for (int i = 0; i < N; i++) { if (q[i] > 0) { j++; p[j] = q[i] + r[i]; } else { j++; p[j] = s[i] - r[i]; } } }
void index_as_value(void) { for (int i = 0; i < N; i++) p[i] = q[i] + 3 * i; }
void ramp(i16 step) { i16 level = 0; for (int i = 0; i < N; i++) { level += step; p[i] = level * q[i]; } }
void squares(void) { for (int i = 0; i < N; i++) p[i] = i * i + q[i]; }
void bumped_pointers(int n) { i16 *to = p, *from = q; while (n--) *to++ = *from++ + 1; }
void pointer_to_end(void) { for (i16 *at = p; at != p + N; at++) *at = -*at; }
void pointers_through_nest(int height, int width) { i16 *to = p, *from = q; for (int y = 0; y < height; y++) for (int x = 0; x < width; x++) *to++ = *from++ >> 1; }
void pitch_at_run_time(int pitch) { i16 *row = q; for (int y = 0; y < 16; y++, row += pitch) for (int x = 0; x < SIDE; x++) grid[y][x] = row[x] + 1; }
void step_at_run_time(int step) { for (int i = 0; i < N / 2; i++) p[i] = q[i * step] + r[i]; }
void start_at_run_time(int first) { for (int i = first; i < N; i++) p[i] += q[i]; }
void temporary(void) { for (int i = 0; i < N; i++) { i16 u = q[i] + r[i]; p[i] = u * u; } }
void last_temporary(void) { i16 u = 0; for (int i = 0; i < N; i++) { u = p[i] + q[i]; p[i] = u * r[i]; } t[0] = u; }
void previous_index(void) { int before = N - 1; for (int i = 0; i < N; i++) { p[i] = q[i] + q[before]; before = i; } }
void two_previous_indices(void) { int one = N - 1, two = N - 2; for (int i = 0; i < N; i++) { p[i] = q[i] + q[one] - q[two]; two = one; one = i; } }
void unrolled_by_five(void) { for (int i = 0; i < 1000; i += 5) { p[i] += q[i]; p[i + 1] += q[i + 1]; p[i + 2] += q[i + 2]; p[i + 3] += q[i + 3]; p[i + 4] += q[i + 4]; } }
