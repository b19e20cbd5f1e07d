// accelerated: fresh_fft to a new block (interleaved double)
// size: 1001
#include <complex.h>
#include <math.h>
#include <stdlib.h>

static void combine(double complex *y, const double complex *x, size_t n, size_t hop)
{
    size_t radix = 2;
    if (n == 1) {
        *y = *x;
        return;
    }
    while (n % radix)
        radix++;
    size_t m = n / radix;
    double complex parts[radix];
    for (size_t j = 0; j < radix; j++)
        combine(y + j * m, x + j * hop, m, hop * radix);
    for (size_t k = 0; k < m; k++) {
        for (size_t j = 0; j < radix; j++)
            parts[j] = y[j * m + k];
        for (size_t bin = k; bin < n; bin += m) {
            y[bin] = 0;
            for (size_t j = 0; j < radix; j++)
                y[bin] += parts[j] * cexp(-2 * M_PI * I * (j * bin % n) / n);
        }
    }
}

/* Any length. The caller frees the result. */
double complex *fresh_fft(const double complex *x, size_t n)
{
    double complex *y = n ? malloc(n * sizeof *y) : NULL;
    if (y)
        combine(y, x, n, 1);
    return y;
}
