// accelerated: planned_fft with a plan from `setup_new`
#include <stdlib.h>
#include <string.h>

#include "setup.h"

/* Stockham's passes, between the output and a block of its own. */
void planned_fft(const setup *s, const point *in, point *out)
{
    int n = s->points;
    point *work = malloc(n * sizeof *work);
    memmove(out, in, n * sizeof *out);
    for (int half = n / 2, hop = 1; half; half /= 2, hop *= 2) {
        for (int p = 0; p < half; p++)
            for (int q = 0; q < hop; q++) {
                point a = out[q + hop * p], b = out[q + hop * (p + half)], w = s->twiddles[p * hop];
                point d = {a.re - b.re, a.im - b.im};
                work[q + hop * 2 * p] = (point){a.re + b.re, a.im + b.im};
                work[q + hop * (2 * p + 1)] = (point){d.re * w.re - d.im * w.im, d.re * w.im + d.im * w.re};
            }
        memcpy(out, work, n * sizeof *out);
    }
    free(work);
}
