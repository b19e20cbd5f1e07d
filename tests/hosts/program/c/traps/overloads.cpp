// Has the other sign where a `size_t` is no `unsigned long`.
#include "radix2.h"

inline int sign_for(unsigned long) { return -1; }
inline int sign_for(unsigned long long) { return 1; }
inline int sign_for(unsigned) { return 1; }

extern "C" void overloads_fft(float *z, int n) { RADIX2(z, n, sign_for(size_t(n))) }
