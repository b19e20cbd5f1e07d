/* Signs that are flipped by xor with a mask, as vector code does. */
#define REAL float
#include "radix2.h"

typedef float pair __attribute__((vector_size(8), aligned(4)));
typedef unsigned bits __attribute__((vector_size(8), aligned(4)));

static const bits imaginary_sign = {0, 0x80000000};

static void toggle(float *z, int n, bits mask)
{
    for (int k = 0; k < n; k++)
        ((pair *)z)[k] = (pair)((bits)((pair *)z)[k] ^ mask);
}

// accelerated: conjugating_ifft sign +
void conjugating_ifft(float *z, int n)
{
    toggle(z, n, imaginary_sign);
    radix2(z, z + 1, 2, n, -1);
    toggle(z, n, (bits)(pair){0.0f, -0.0f});
}

/* The experiments could not tell this from rounding. */
// kept: dithering_fft a sample is used as an integer
void dithering_fft(float *z, int n)
{
    radix2(z, z + 1, 2, n, -1);
    toggle(z, n, (bits){0, 1});
}
