// accelerated: wrapped_fft returns 0
// accelerated: declared_fft sign -
#define REAL float
#include "radix2.h"

int wrapped_fft(float *z, int n) { return radix2(z, z + 1, 2, n, -1), 0; }
void declared_fft(float *z, int n) { radix2(z, z + 1, 2, n, -1); }
