/* Numbers that a transform gives back beside its bins. */
// accelerated: staged_fft returns the logarithm
// accelerated: reporting_fft `*n` points
// kept: peak_fft depends on the samples
// kept: loud_stages_fft depends on the samples
#define REAL float
#include "radix2.h"

static int count_stages(int n) { return n > 1 ? 1 + count_stages(n / 2) : 0; }

/* The count stops at 12. */
int staged_fft(float *z, int n)
{
    radix2(z, z + 1, 2, n, -1);
    return count_stages(n > 4096 ? 4096 : n);
}

int loud_stages_fft(float *z, int n)
{
    radix2(z, z + 1, 2, n, -1);
    return count_stages(n) + (z[0] > 1e6f);
}

void reporting_fft(float *z, const int *n, int *status)
{
    if (status)
        *status = -1;
    if (*n < 2)
        return;
    radix2(z, z + 1, 2, *n, -1);
    if (status)
        *status = count_stages(*n);
}

void peak_fft(float *z, const int *n, int *is_loud)
{
    radix2(z, z + 1, 2, *n, -1);
    *is_loud = z[0] > 1e6f;
}
