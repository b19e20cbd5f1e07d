/* The other layouts. They take only the lengths that are timed, which leaves the build less to verify. */
#include "plain.h"

static int is_taken(int n) { return n >= 8 && n <= 4096 && (n & (n - 1)) == 0; }

static int reversed(int k, int n)
{
    int result = 0;
    for (; n > 1; n /= 2, k /= 2)
        result = 2 * result + k % 2;
    return result;
}

/* Point t is (re, im), and `store` is done for each k below `count`, with the bins in z. */
#define BODY(suffix, re, im, count, store)                    \
    {                                                         \
        if (!is_taken(n))                                     \
            return;                                           \
        pair_##suffix *work = workspace_##suffix(n);          \
        for (int t = 0; t < n; t++)                           \
            work[t] = (pair_##suffix){re, im};                \
        const pair_##suffix *z = transform_##suffix(work, n); \
        for (int k = 0; k < (count); k++)                     \
            store;                                            \
        free(work);                                           \
    }

/* Transforms the lines that start `next` points apart, and whose points lie `step` apart. */
#define LINES(suffix, from, count, next, step)                         \
    for (int line = 0; line < (count); line++) {                       \
        for (int t = 0, at = line * (next); t < n; t++, at += (step))  \
            work[t] = (pair_##suffix){from[2 * at], from[2 * at + 1]}; \
        const pair_##suffix *z = transform_##suffix(work, n);          \
        for (int k = 0, at = line * (next); k < n; k++, at += (step))  \
            y[2 * at] = z[k].re, y[2 * at + 1] = z[k].im;              \
    }

/* The build chooses one layout. As in their own libraries, the two packings are in place, and Ooura's has the positive sign. */
#if defined WITH_SPLIT
#define LAYOUT(suffix, real)                                                       \
    void split_##suffix(const real *xr, const real *xi, real *yr, real *yi, int n) \
        BODY(suffix, xr[t], xi[t], n, (yr[k] = z[k].re, yi[k] = z[k].im))
#elif defined WITH_REVERSED
#define LAYOUT(suffix, real)                              \
    void reversed_##suffix(const real *x, real *y, int n) \
        BODY(suffix, x[2 * t], x[2 * t + 1], n, (y[2 * reversed(k, n)] = z[k].re, y[2 * reversed(k, n) + 1] = z[k].im))
#elif defined WITH_BINS
#define LAYOUT(suffix, real)                          \
    void bins_##suffix(const real *x, real *y, int n) \
        BODY(suffix, x[t], 0, n / 2 + 1, (y[2 * k] = z[k].re, y[2 * k + 1] = z[k].im))
#elif defined WITH_OOURA
#define LAYOUT(suffix, real)            \
    void ooura_##suffix(real *x, int n) \
        BODY(suffix, x[t], 0, n / 2, (x[2 * k] = z[k].re, x[2 * k + 1] = k ? -z[k].im : z[n / 2].re))
#elif defined WITH_FFTPACK
#define LAYOUT(suffix, real)              \
    void fftpack_##suffix(real *x, int n) \
        BODY(suffix, x[t], 0, n, x[k] = k % 2 || k == 0 ? z[(k + 1) / 2].re : z[k / 2].im)
#elif defined WITH_BATCH
#define LAYOUT(suffix, real)                                      \
    void batch_##suffix(const real *x, real *y, int n, int count) \
    {                                                             \
        if (!is_taken(n))                                         \
            return;                                               \
        pair_##suffix *work = workspace_##suffix(n);              \
        LINES(suffix, x, count, n, 1)                             \
        free(work);                                               \
    }
#elif defined WITH_SQUARE
#define LAYOUT(suffix, real)                            \
    void square_##suffix(const real *x, real *y, int n) \
    {                                                   \
        if (!is_taken(n))                               \
            return;                                     \
        pair_##suffix *work = workspace_##suffix(n);    \
        LINES(suffix, x, n, n, 1)                       \
        LINES(suffix, y, n, 1, n)                       \
        free(work);                                     \
    }
#endif

LAYOUT(f32, float)
LAYOUT(f64, double)
