/* Interleaved complex numbers, any length, out of place. */
#include "plain.h"

#define COMPLEX(suffix, real)                                      \
    void complex_##suffix(const real *x, real *y, int n)           \
    {                                                              \
        pair_##suffix *work = workspace_##suffix(n);               \
        for (int t = 0; t < n; t++)                                \
            work[t] = (pair_##suffix){x[2 * t], x[2 * t + 1]};     \
        const pair_##suffix *z = transform_##suffix(work, n);      \
        for (int k = 0; k < n; k++)                                \
            y[2 * k] = z[k].re, y[2 * k + 1] = z[k].im;            \
        free(work);                                                \
    }

COMPLEX(f32, float)
COMPLEX(f64, double)
