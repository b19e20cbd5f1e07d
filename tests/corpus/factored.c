/* One array has the scratch and then the number of stages, so a call with a size of zero takes a sample for that.
   The place and the signs are such that this call returns after one transform of the experiments, and not after another. */
// hint: factored_fft scratch(save)
// accelerated: factored_fft with a table from `factored_init`
// kept: skipping_fft a comparison depends on the samples' values
#define REAL float
#include "radix2.h"
#include <string.h>

void factored_init(int n, float *save)
{
    int stages = 0;
    while (1 << stages < n)
        stages++;
    memcpy(save + 2 * n + 2, &stages, sizeof stages);
}

void factored_fft(int n, float *z, float *save)
{
    const int stages = *(const int *)(save + 2 * n + 2);
    int points = 1;
    for (int stage = 0; stage < stages; stage++)
        points = 2 * points % 0x10001;

    for (int k = 0; k < 2 * n; k++)
        save[k] = -z[k];
    radix2(save, save + 1, 2, n < points ? n : points, -1);
    for (int k = 0; k < 2 * n; k++)
        z[k] = -save[k];
}

/* Silence needs no transform. No experiment could show that this is all that the test does. */
void skipping_fft(float *z, int n)
{
    int is_silent = 1;
    for (int k = 0; k < 2 * n; k++)
        is_silent &= z[k] == 0;
    if (!is_silent)
        radix2(z, z + 1, 2, n, -1);
}
