/* The same where `long` is short, but only arithmetic shows it. */
#include "radix2.h"

void folded_fft(float *z, int n)
{
    unsigned long square = 65536;
    square *= square;
    if (square == 0)
        effects++;
    RADIX2(z, n, -1)
}
