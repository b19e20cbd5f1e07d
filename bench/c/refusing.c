/* An FFT that turns down a bad size or flag at once, so that a call costs little but the guard. */
#define REAL float
#include "../../tests/corpus/radix2.h"

int NAME(float *z, int n, int sign)
{
    if (n < 1 || (n & (n - 1)) || (sign != 1 && sign != -1))
        return 1;
    radix2(z, z + 1, 2, n, sign);
    return 0;
}
