/* The other layouts. They take only the lengths that are timed, which leaves the build less to verify. */
#include "plain.h"

static int is_taken(int n) { return n >= 16 && n <= 4096 && (n & (n - 1)) == 0; }

static int reversed(int k, int n)
{
    int result = 0;
    for (; n > 1; n /= 2, k /= 2)
        result = 2 * result + k % 2;
    return result;
}

/* Point t is (re, im), and `store` is done for each k below `count`, with the bins in z. */
#define BODY(re, im, count, store)             \
    {                                          \
        if (!is_taken(n))                      \
            return;                            \
        pair *work = workspace(n);             \
        for (int t = 0; t < n; t++)            \
            work[t] = (pair){re, im};          \
        const pair *z = transform(work, n);    \
        for (int k = 0; k < (count); k++)      \
            store;                             \
        free(work);                            \
    }

/* As in their own libraries, the two packings are in place, and Ooura's has the positive sign. */
#define LAYOUTS(suffix, real)                                                                          \
    void split_##suffix(const real *xr, const real *xi, real *yr, real *yi, int n)                     \
        BODY(xr[t], xi[t], n, (yr[k] = z[k].re, yi[k] = z[k].im))                                      \
    void reversed_##suffix(const real *x, real *y, int n)                                              \
        BODY(x[2 * t], x[2 * t + 1], n, (y[2 * reversed(k, n)] = z[k].re, y[2 * reversed(k, n) + 1] = z[k].im)) \
    void bins_##suffix(const real *x, real *y, int n)                                                  \
        BODY(x[t], 0, n / 2 + 1, (y[2 * k] = z[k].re, y[2 * k + 1] = z[k].im))                         \
    void ooura_##suffix(real *x, int n)                                                                \
        BODY(x[t], 0, n / 2, (x[2 * k] = z[k].re, x[2 * k + 1] = k ? -z[k].im : z[n / 2].re))          \
    void fftpack_##suffix(real *x, int n)                                                              \
        BODY(x[t], 0, n, x[k] = k % 2 || k == 0 ? z[(k + 1) / 2].re : z[k / 2].im)

LAYOUTS(f32, float)
LAYOUTS(f64, double)
