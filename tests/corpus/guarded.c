// accelerated: tuned_fft sign -, scale 1
#define REAL float
#include "radix2.h"

float tuned_gain = 1;
static int direction = -1;

void tuned_reverse(void) { direction = -direction; }

void tuned_fft(float *z, int n)
{
    radix2(z, z + 1, 2, n, direction);
    for (int i = 0; i < 2 * n; i++)
        z[i] *= tuned_gain;
}
