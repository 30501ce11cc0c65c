// Makes clang emit exceptions, virtual tables, switches, variable arguments, atomics and vectors.

struct Shape {
  virtual ~Shape();
  virtual long double area() const { return 0.1L; }
};
Shape::~Shape() {}

void may_throw(Shape &);

int guarded(int kind) {
  Shape shape;
  try {
    switch (kind) {
    case 1: throw kind;
    case 7: may_throw(shape); break;
    case 9: return __builtin_expect(shape.area() > 1, 0) ? 4 : 5;
    }
  } catch (int caught) {
    return caught;
  }
  return 0;
}

double total(int count, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, count);
  double sum = 0;
  while (count--) sum += __builtin_va_arg(list, double);
  __builtin_va_end(list);
  return sum;
}

bool bump(int *counter, int seen) {
  __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  return __atomic_compare_exchange_n(counter, &seen, 0, true, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

void scale(float *__restrict out, const unsigned char *in, unsigned count) {
  for (unsigned i = 0; i < count; i++) out[i] = __builtin_expf(in[i] * 0.1f);
}
