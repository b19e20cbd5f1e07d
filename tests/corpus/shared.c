/* Two transforms that share their work arrays between sizes, as Ooura's do. `known` starts with the sizes of two
   tables that lie in `w`, and each call writes a few indices behind those. */
#define REAL float
#include "tabled.h"

static void grow(int n, int *known, float *w)
{
    if (n > known[0])
        fill_roots(w, known[0] = n, -1), known[1] = 0;
}

static void transform(int n, float *z, int *known, const float *w)
{
    for (int part = 0; part < 8; part++)
        known[2 + part] = part * n / 4;
    with_roots(z, n, w, n > 0 ? known[0] / n : 0);
    for (int part = 0; part < 8; part++)
        for (int k = 0; k < n / 4; k++)
            z[known[2 + part] + k] *= 2;
}

// accelerated: shared_fft with work arrays that it fills itself
void shared_fft(int n, float *z, int *known, float *w)
{
    grow(n, known, w);
    transform(n, z, known, w);
}

// accelerated: shared_rfft with work arrays that it fills itself
void shared_rfft(int n, float *x, int *known, float *w)
{
    grow(n / 2, known, w);
    float *turns = w + known[0];
    if (n > known[1])
        fill_roots(turns, known[1] = n, -1);
    transform(n / 2, x, known, w);

    const float first = x[0];
    x[0] = first + x[1], x[1] = first - x[1];
    for (int k = 1; k <= n / 4; k++) {
        float *p = x + 2 * k, *q = x + n - 2 * k;
        const float *turn = turns + 2 * k * (known[1] / n);
        const float a = (p[0] + q[0]) / 2, b = (p[1] - q[1]) / 2, c = (p[1] + q[1]) / 2, d = (q[0] - p[0]) / 2;
        const float re = c * turn[0] - d * turn[1], im = c * turn[1] + d * turn[0];
        p[0] = a + re, p[1] = b + im, q[0] = a - re, q[1] = im - b;
    }
}
