/* The data of every loop. Each array is larger than the N elements that a loop covers. */
typedef short i16;
enum { N = 1024, SIDE = 64 };
#define ALIGNED __attribute__((aligned(64)))
extern ALIGNED i16 p[2 * N + 64], q[2 * N + 64], r[2 * N + 64], s[2 * N + 64], t[2 * N + 64];
extern ALIGNED i16 grid[SIDE][SIDE], rows[SIDE][SIDE], more[SIDE][SIDE];
extern ALIGNED unsigned char slot[N];
