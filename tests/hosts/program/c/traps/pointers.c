/* Has an effect where pointers are short. The compiler drops that branch elsewhere. */
#include "radix2.h"

void pointers_fft(float *z, int n)
{
    if (sizeof z < 8)
        effects++;
    RADIX2(z, n, -1)
}
