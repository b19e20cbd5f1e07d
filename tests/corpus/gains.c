/* An argument that multiplies the result may have any value, unless the code treats some values differently. */
// accelerated: gained_fft all times `gain`
// accelerated: capped_fft With `gain` = -1, it has
// accelerated: cubed_fft With `gain` = -1, it has
#define REAL float
#include "radix2.h"

static void amplify(float *z, int n, float gain)
{
    if (gain != 1.0)
        for (int k = 0; k < 2 * n; k++)
            z[k] *= gain;
}

void gained_fft(float *z, int n, float gain)
{
    radix2(z, z + 1, 2, n, -1);
    amplify(z, n, gain);
}

void capped_fft(float *z, float gain)
{
    radix2(z, z + 1, 2, 64, -1);
    amplify(z, 64, gain > 100 && gain < 200 ? 100 : gain);
}

void cubed_fft(float *z, float gain)
{
    radix2(z, z + 1, 2, 64, -1);
    amplify(z, 64, gain + 1e-12f * gain * gain * gain);
}
