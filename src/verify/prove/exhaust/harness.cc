// Runs `evaluate`, which follows this text, on a range of cases. It prints whether one was wrong, how many the rule
// applied to, the largest error, and the inputs of the wrong case or else of the worst.

#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr int LANES = 16;
template <class T> using Vector __attribute__((vector_size(LANES * sizeof(T)))) = T;
using U32 = Vector<uint32_t>;
using S32 = Vector<int32_t>;
using F32 = Vector<float>;
using U64 = Vector<uint64_t>;
using S64 = Vector<int64_t>;
using F64 = Vector<double>;

#define INLINE static inline __attribute__((always_inline))
#define CONVERT __builtin_convertvector

INLINE F64 decode(U32 bits) { return CONVERT((F32)bits, F64); }
INLINE F64 decode(U64 bits) { return (F64)bits; }
INLINE U32 encode32(F64 x) { F32 y = CONVERT(x, F32); return y == y ? (U32)y : U32{} + 0x7fc00000; }
INLINE U64 encode64(F64 x) { return x == x ? (U64)x : U64{} + 0x7ff8000000000000; }

// The result and the exact value that it is measured against ask for the same call.
template <double (*function)(double)> INLINE F64 each_lane(F64 x) {
  static F64 last = F64{} + NAN, results = last;
  if (memcmp(&x, &last, sizeof x) != 0) {
    for (int lane = 0; lane < LANES; lane++) results[lane] = function(x[lane]);
    last = x;
  }
  return results;
}

static double power_of_ten(double x) { return pow(10, x); }

// Bits that the case does not fix: another stream for each variable.
INLINE U64 scrambled(U64 cases, uint64_t variable) {
  U64 mixed = (cases + (variable << 32)) * 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15;
  return mixed ^ mixed >> 32;
}

struct Outputs { U32 is_wrong, applies; U64 error; };
INLINE Outputs evaluate(U64 cases);
static void print_inputs(U64 cases);

int main(int, char **arguments) {
  uint64_t first = strtoull(arguments[1], nullptr, 10), end = strtoull(arguments[2], nullptr, 10);
  U64 cases, counts{}, largest{}, worst, wrong{};
  for (int lane = 0; lane < LANES; lane++) cases[lane] = first + lane;
  worst = cases;
  for (uint64_t next = first; next < end; next += LANES, cases += LANES) {
    Outputs outputs = evaluate(cases);
    U64 applies = CONVERT(outputs.applies, U64);
    counts += applies;
    // An error is never negative, so its bits are in the order of its values.
    U64 error = outputs.error & -applies;
    worst = error > largest ? cases : worst;
    largest = error > largest ? error : largest;
    wrong = CONVERT(outputs.is_wrong, U64) != 0 ? cases + 1 : wrong;
  }
  uint64_t count = 0, hit = 0;
  int worst_lane = 0;
  for (int lane = 0; lane < LANES; lane++) {
    count += counts[lane];
    if (wrong[lane] != 0) hit = wrong[lane];
    if (largest[lane] > largest[worst_lane]) worst_lane = lane;
  }
  printf("%d %" PRIu64 " %" PRIu64, hit != 0, count, largest[worst_lane]);
  print_inputs(U64{} + (hit != 0 ? hit - 1 : worst[worst_lane]));
  puts("");
}
