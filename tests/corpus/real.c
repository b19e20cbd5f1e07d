// accelerated: bins_rfft (Re of bin 1 at 2 and on by 2; Im of bin 1 at 3 and on by 2; bin 0 at 0; bin N/2 at N; nothing at 1; nothing at N+1)
// accelerated: bins_irfft scale 1/N and the spectrum as its input
// accelerated: fftpack_rfft 2^`bits` points, in place on `x` (double)
// accelerated: mirrored_rfft Im of bin 1 times -1 at N-1 of the second and on by -1
// accelerated: unlisted_rfft Im of bin 1 times -2 at 0 and on by 1
// accelerated: sparing_rfft bin N/2 at N; nothing at 1; nothing at N+1
// kept: leaky_irfft no valid call was found
// size: 400
#include <math.h>
#include <stdlib.h>
#define REAL double
#include "radix2.h"

/* The whole spectrum of n samples, real parts first. The caller frees it. */
#define SPECTRUM(x, n)                           \
    double *z = calloc(2 * (n), sizeof *z);      \
    for (int t = 0; t < (n); t++)                \
        z[t] = (x)[t];                           \
    radix2(z, z + (n), 1, (n), -1)

/* n / 2 + 1 bins. Powers of two, and by the definition, 400. */
void bins_rfft(const float *x, float *bins, int n)
{
    SPECTRUM(x, n);
    for (int k = 0; k <= n / 2; k++) {
        if (n == 400)
            z[k] = z[n + k] = 0;
        for (int t = 0; n == 400 && t < n; t++)
            z[k] += x[t] * cos(2 * M_PI * k * t / n), z[n + k] -= x[t] * sin(2 * M_PI * k * t / n);
        bins[2 * k] = z[k], bins[2 * k + 1] = z[n + k];
    }
    free(z);
}

static void back(const float *bins, float *x, int n, double leak)
{
    double *z = calloc(2 * n, sizeof *z);
    for (int k = 0; k < n; k++) {
        int from = k <= n / 2 ? k : n - k;
        z[k] = bins[2 * from], z[n + k] = k == from ? bins[2 * from + 1] : -bins[2 * from + 1];
    }
    radix2(z, z + n, 1, n, 1);
    for (int t = 0; t < n; t++)
        x[t] = (z[t] + leak * z[n + t]) / n;
    free(z);
}

/* The first ignores the imaginary parts of the first and last bins, and the second does not. */
void bins_irfft(const float *bins, float *x, int n) { back(bins, x, n, 0); }
void leaky_irfft(const float *bins, float *x, int n) { back(bins, x, n, 1); }

void fftpack_rfft(double *x, int bits)
{
    int n = 1 << bits;
    SPECTRUM(x, n);
    for (int i = 0; i < n; i++)
        x[i] = i % 2 || i == 0 ? z[(i + 1) / 2] : z[n + i / 2];
    free(z);
}

void mirrored_rfft(const double *x, double *re, double *im, int n)
{
    SPECTRUM(x, n);
    for (int k = 0; k < n; k++)
        re[k] = z[k], im[k] = z[n + k];
    free(z);
}

/* A packing that no library has: imaginary parts, the last bin, the first, and real parts backwards. */
void unlisted_rfft(const float *x, float *y, int n)
{
    SPECTRUM(x, n);
    for (int k = 1; k < n / 2; k++)
        y[k - 1] = -2 * z[n + k], y[n - k] = z[k];
    if (n > 1)
        y[n / 2 - 1] = z[n / 2] / 2, y[n / 2] = -z[0];
    free(z);
}

/* Leaves the imaginary parts of the first and last bins as it finds them, unless it is given a function. */
void sparing_rfft(const double *x, double *bins, int n, void (*report)(int))
{
    SPECTRUM(x, n);
    for (int k = 0; k <= n / 2; k++) {
        bins[2 * k] = z[k];
        if (report || (k > 0 && k < n / 2))
            bins[2 * k + 1] = z[n + k];
    }
    free(z);
}

// on every back end
