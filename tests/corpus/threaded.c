/* A setting that each thread has for itself. */
#define REAL float
#include "radix2.h"

_Thread_local int threaded_is_inverse;
void threaded_invert(void) { threaded_is_inverse = 1; }

// accelerated: threaded_fft sign -
void threaded_fft(float *z, int n) { radix2(z, z + 1, 2, n, threaded_is_inverse ? 1 : -1); }
