/* Two signals in one call. */
// accelerated: stereo_fft and likewise `right`
// kept: opposed_fft second result
#define REAL float
#include "radix2.h"

void stereo_fft(float *left, float *right, int n)
{
    radix2(left, left + 1, 2, n, -1);
    radix2(right, right + 1, 2, n, -1);
}

void opposed_fft(float *left, float *right, int n)
{
    radix2(left, left + 1, 2, n, -1);
    radix2(right, right + 1, 2, n, 1);
}
