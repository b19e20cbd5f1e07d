/* Has the other sign on Windows. */
#include "radix2.h"

#ifdef _WIN32
#define SIGN 1
#else
#define SIGN -1
#endif

void windows_fft(float *z, int n) { RADIX2(z, n, SIGN) }
