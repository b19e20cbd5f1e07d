/* Volatile accesses that only steer the compiler, and some that may be to a device. */
#include <math.h>
#define REAL float
#include "radix2.h"

// accelerated: cast_fft complex DFT
void cast_fft(float *z, int n)
{
    for (int k = 0; k < 2 * n; k++)
        z[k] = 2 * *(volatile float *)&z[k];
    radix2(z, z + 1, 2, n, -1);
}

// kept: device_fft it accesses volatile memory
void device_fft(float *in, float *z, int n)
{
    for (int k = 0; k < 2 * n; k++)
        z[k] = ((volatile float *)in)[k];
    radix2(z, z + 1, 2, n, -1);
}

// kept: either_fft it accesses volatile memory
void either_fft(float *in, float *z, int n, int is_device)
{
    for (int k = 0; k < 2 * n; k++)
        if (is_device)
            z[k] = ((volatile float *)in)[k];
        else
            z[k] = in[k];
    radix2(z, z + 1, 2, n, -1);
}
