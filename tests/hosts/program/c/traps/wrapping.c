/* Its phase is in fixed point, which wraps at large sizes where `long` has 32 bits. */
#define TURNS(k, length) ((double)((unsigned long)(k) * 16777216 / (unsigned long)(length)) / 16777216)
#include "radix2.h"

void wrapping_fft(float *z, int n) { RADIX2(z, n, -1) }
