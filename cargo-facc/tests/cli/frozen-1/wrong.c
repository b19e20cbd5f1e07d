/* Version 1 replaced this wrongly: its adapter does not remember the length. */
#include "butterflies.h"

static int previous;

/* A length of zero stands for that of the call before. */
int repeat_fft(float *z, int n)
{
    n = n ? n : previous;
    if (n < 2 || (n & (n - 1)))
        return 1;
    previous = n;
    butterflies(z, n);
    return 0;
}
