// Branches inside the body.
#include "arrays.h"

void either_value(void) { for (int i = 0; i < N; i++) p[i] = q[i] > r[i] ? q[i] - r[i] : s[i]; }
void store_in_both_arms(void) { for (int i = 0; i < N; i++) { if (q[i] < 0) p[i] = r[i] * 3; else p[i] = s[i] + t[i]; } }
void three_ways(void) { for (int i = 0; i < N; i++) { if (q[i] < 0) p[i] += r[i] * s[i]; else if (q[i] == 0) p[i] += r[i] * r[i]; else p[i] += s[i] * s[i]; } }
void both_conditions(void) { for (int i = 0; i < N; i++) { if (q[i] > 0 && r[i] > 0) p[i] = s[i] + 1; else p[i] = t[i] - 1; } }
void either_condition(void) { for (int i = 0; i < N; i++) { if (q[i] > 9 || r[i] < 9) p[i] = s[i] * 5; else p[i] = t[i]; } }
void switch_on_data(void) { for (int i = 0; i < N; i++) switch (q[i] & 3) { case 0: p[i] = r[i]; break; case 1: p[i] = r[i] + s[i]; break; case 2: p[i] = r[i] - t[i]; break; default: p[i] = -r[i]; } }
void switch_on_mode(int mode) { for (int i = 0; i < N; i++) switch (mode) { case 1: p[i] = q[i] + r[i]; break; case 2: p[i] = q[i] * r[i]; break; case 7: p[i] = q[i] & s[i]; break; default: p[i] = 0; } }
void optional_output(int wanted) { for (int i = 0; i < N; i++) { p[i] = q[i] + r[i]; if (wanted) s[i] = q[i] - r[i]; } }
void clip_in_place(void) { for (int i = 0; i < N; i++) if (p[i] > 100) p[i] = 100; }
void keep_larger(void) { for (int i = 0; i < N; i++) if (q[i] > p[i]) p[i] = q[i]; }
void sort_pairs(void) { for (int i = 0; i < N; i++) if (p[i] > q[i]) { i16 kept = p[i]; p[i] = q[i]; q[i] = kept; } }
void skip_with_continue(void) { for (int i = 0; i < N; i++) { if (p[i] == 0) continue; p[i] = q[i] - p[i]; } }
void with_gotos(void) { for (int i = 0; i < N; i++) { if (q[i] > 0) goto other; p[i] = r[i] + s[i]; goto done; other: p[i] = r[i] * t[i]; done: s[i] = p[i] + 1; } }
void halves_by_index(void) { for (int i = 0; i < N; i++) { if (i < 300) p[i] = q[i] + r[i]; else s[i] = q[i] - r[i]; } }
void masked_tail(int length) { for (int i = 0; i < N; i++) p[i] = i < length ? q[i] : 0; }
void zero_borders(void) { for (int i = 0; i < N; i++) p[i] = (i > 0 ? q[i - 1] : 0) + q[i] + (i < N - 1 ? q[i + 1] : 0); }
void clamped_borders(int n) { for (int i = 0; i < n; i++) p[i] = q[i > 0 ? i - 1 : 0] + q[i + 1 < n ? i + 1 : n - 1]; }
void by_parity(void) { for (int i = 0; i < N; i++) { if (i & 1) p[i] = q[i] + r[i]; else p[i] = q[i] - s[i]; } }
void safe_quotient(void) { for (int i = 0; i < N; i++) p[i] = r[i] != 0 ? q[i] / r[i] : 0; }
void masked_store(void) { for (int i = 0; i < N; i++) if (q[i] > 0) p[i] = q[i] + r[i]; }
void masked_update(void) { for (int i = 0; i < N; i++) if (q[i] > r[i]) p[i] += q[i]; }
