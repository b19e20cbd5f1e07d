// everywhere
#include "stages.h"
#include <stdio.h>

// accelerated: unrolled in place on `z`
/* A pragma must stay next to its loop. */
float unrolled(float *z, int n)
{
    z[0] = fabsf(z[0]);
#pragma GCC unroll 2
    REORDER(float, EVEN, ODD, n)
#ifdef __GNUC__
#pragma GCC ivdep
#endif
    STAGES(float, EVEN, ODD, n, -1)
    return fmaxf(z[0], z[1]);
}

// accelerated: announced in place on `z`
/* The whole is a DFT, but only its loops can be replaced. */
void announced(float *z, int n)
{
    puts("announced");
    REORDER(float, EVEN, ODD, n)
    STAGES(float, EVEN, ODD, n, -1)
}

// kept: dotted prints
/* The printing cannot be taken out of the loops. */
void dotted(const float *x, float *z, int n)
{
#pragma GCC unroll 2
    for (int k = 0; k < n; k++) {
        EVEN(k) = ODD(k) = 0;
        for (int t = 0; t < n; t++) {
            float c = cos(2 * M_PI * k * t / n), s = sin(2 * M_PI * k * t / n);
            putchar('.');
            EVEN(k) += x[2 * t] * c + x[2 * t + 1] * s, ODD(k) += x[2 * t + 1] * c - x[2 * t] * s;
        }
    }
}
