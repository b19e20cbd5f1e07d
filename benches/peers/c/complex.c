/* Interleaved complex numbers, any length, out of place. */
#include "plain.h"

#define COMPLEX(name, real)                                \
    void name(const real *x, real *y, int n)               \
    {                                                      \
        pair *work = workspace(n);                         \
        for (int t = 0; t < n; t++)                        \
            work[t] = (pair){x[2 * t], x[2 * t + 1]};      \
        const pair *z = transform(work, n);                \
        for (int k = 0; k < n; k++)                        \
            y[2 * k] = z[k].re, y[2 * k + 1] = z[k].im;    \
        free(work);                                        \
    }

COMPLEX(complex_f32, float)
COMPLEX(complex_f64, double)
