/* Originals that are more accurate than their arrays' type, or much less. */
#include <stdlib.h>
#define REAL float
#define radix2 narrow_radix2
#include "radix2.h"
#undef radix2
#undef REAL
#define REAL double
#include "radix2.h"

// accelerated: wide_inside_fft complex DFT
void wide_inside_fft(float *z, int n)
{
    double *work = malloc(2 * n * sizeof *work);
    for (int i = 0; i < 2 * n; i++)
        work[i] = z[i];
    radix2(work, work + 1, 2, n, -1);
    for (int i = 0; i < 2 * n; i++)
        z[i] = work[i];
    free(work);
}

/* Only some large sizes get doubles, and no comparison with a constant shows which. */
// accelerated: wide_when_large_fft complex DFT
void wide_when_large_fft(float *z, int n)
{
    if (n % 32768 == 0) {
        wide_inside_fft(z, n);
        return;
    }
    narrow_radix2(z, z + 1, 2, n, -1);
}

/* Its roots have the digits of a float. */
static void rough(double *z, int n, int sign)
{
    for (int from = 0, to = 0, bit; from < n; from++, to |= bit) {
        for (int part = 0; from < to && to < n && part < 2; part++) {
            double kept = z[2 * from + part];
            z[2 * from + part] = z[2 * to + part], z[2 * to + part] = kept;
        }
        for (bit = n / 2; to & bit; bit /= 2)
            to ^= bit;
    }
    for (int span = 1; span < n; span *= 2)
        for (int k = 0; k < span; k++) {
            float c = cos(M_PI * k / span), s = sign * sin(M_PI * k / span);
            for (int top = k; top + span < n; top += 2 * span) {
                double *a = z + 2 * top, *b = a + 2 * span, x = b[0] * c - b[1] * s, y = b[0] * s + b[1] * c;
                b[0] = a[0] - x, b[1] = a[1] - y;
                a[0] += x, a[1] += y;
            }
        }
}

// kept: rough_fft .require("rough_fft")
void rough_fft(double *z, int n) { rough(z, n, -1); }

/* It undoes the first, and is kept. */
// kept: rough_clipped_inverse a comparison depends on the samples' values
void rough_clipped_inverse(double *z, int n)
{
    rough(z, n, 1);
    for (int i = 0; i < 2 * n; i++)
        z[i] = z[i] > 1e6 ? 1e6 : z[i];
}
