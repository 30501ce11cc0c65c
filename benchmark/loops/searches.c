// Loops that look for one element.
#include "arrays.h"

int first_largest(void) { i16 most = p[0]; int at = 0; for (int i = 1; i < N; i++) if (p[i] > most) { most = p[i]; at = i; } return at; }
int last_smallest(void) { i16 least = 32767; int at = -1; for (int i = 0; i < N; i++) if (p[i] <= least) { least = p[i]; at = i; } return at + least; }
int largest_by_index(void) { int at = 0; for (int i = 1; i < N; i++) if (p[i] > p[at]) at = i; return at; }
int nearest(i16 key) { int best = 1 << 20, at = 0; for (int i = 0; i < N; i++) { int gap = __builtin_abs(p[i] - key); if (gap < best) { best = gap; at = i; } } return at; }
i16 value_at_largest(void) { i16 most = -32768, value = 0; for (int i = 0; i < N; i++) if (p[i] > most) { most = p[i]; value = q[i]; } return value; }
int last_negative(void) { int at = -1; for (int i = 0; i < N; i++) if (p[i] < 0) at = i; return at; }
i16 last_flagged_value(void) { i16 value = 0; for (int i = 0; i < N; i++) if (q[i] & 1) value = p[i]; return value; }
int any_negative(void) { int found = 0; for (int i = 0; i < N; i++) if (p[i] < 0) found = 1; return found; }
int first_equal(i16 key) { for (int i = 0; i < N; i++) if (p[i] == key) return i; return -1; }
int first_difference(void) { int i = 0; while (i < N && p[i] == q[i]) i++; return i; }
int is_sorted(void) { for (int i = 0; i < N; i++) if (p[i] > p[i + 1]) return 0; return 1; }
void copy_until_zero(void) { for (int i = 0; i < N; i++) { if (q[i] == 0) break; p[i] = q[i]; } }
