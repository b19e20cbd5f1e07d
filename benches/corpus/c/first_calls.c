/* Two textbook FFTs, whose first calls are timed. */
#include <math.h>
#include <stdlib.h>

typedef struct { float re, im; } pair;

static pair times(pair a, pair b) { return (pair){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

static pair root(int k, int n) { return (pair){(float)cos(2 * M_PI * k / n), (float)-sin(2 * M_PI * k / n)}; }

/* Radix 2, in place, on numbers that lie `stride` apart. n is a power of two. */
void column_fft(pair *z, int n, int stride)
{
    for (int i = 1, j = 0; i < n; i++) {
        int bit = n / 2;
        for (; j & bit; bit /= 2)
            j ^= bit;
        j |= bit;
        if (i < j) {
            const pair held = z[i * stride];
            z[i * stride] = z[j * stride], z[j * stride] = held;
        }
    }
    for (int half = 1; half < n; half *= 2)
        for (int start = 0; start < half; start += 16) {
            pair roots[16];
            const int count = half < 16 ? half : 16;
            for (int k = 0; k < count; k++)
                roots[k] = root(start + k, 2 * half);
            for (int i = start; i + half < n; i += 2 * half)
                for (int k = 0; k < count; k++) {
                    const pair a = z[(i + k) * stride], b = times(z[(i + k + half) * stride], roots[k]);
                    z[(i + k) * stride] = (pair){a.re + b.re, a.im + b.im};
                    z[(i + k + half) * stride] = (pair){a.re - b.re, a.im - b.im};
                }
        }
}

/* Stockham's algorithm, one prime factor at a time, for any n. */
void any_fft(pair *z, int n)
{
    pair *const work = malloc(sizeof(pair) * (size_t)n), *const roots = malloc(sizeof(pair) * (size_t)n);
    pair *from = z, *to = work;
    for (int k = 0; k < n; k++)
        roots[k] = root(k, n);
    for (int done = 1, radix = 2; done < n; done *= radix) {
        while (n / done % radix)
            radix++;
        const int left = n / done / radix;
        for (int k = 0; k < done * radix; k++)
            for (int j = 0; j < left; j++) {
                const pair *parts = from + k % done * radix * left + j;
                pair sum = parts[0];
                for (int part = 1, at = 0; part < radix; part++) {
                    at += k * left - (at + k * left < n ? 0 : n);
                    const pair term = times(parts[part * left], roots[at]);
                    sum.re += term.re, sum.im += term.im;
                }
                to[k * left + j] = sum;
            }
        pair *const spare = from;
        from = to, to = spare;
    }
    for (int k = 0; from != z && k < n; k++)
        z[k] = from[k];
    free(roots);
    free(work);
}
