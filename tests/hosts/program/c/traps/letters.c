/* Has the other sign where `char` is unsigned. */
#include "radix2.h"

void letters_fft(float *z, int n)
{
    char direction = -1;
    RADIX2(z, n, direction < 0 ? -1 : 1)
}
