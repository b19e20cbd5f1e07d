/* The same where `long double` has more digits than on x86, though it has as many bytes. */
#include "radix2.h"

void digits_fft(float *z, int n)
{
    if (1.0L + 1e-25L != 1.0L)
        effects++;
    RADIX2(z, n, -1)
}
