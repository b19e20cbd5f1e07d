/* Regions that are a transform and must be left alone, as something else that they do is needed. */
// everywhere
#include "stages.h"
#include <stdio.h>

// kept: last_product returns a `float`
float last_product(float *z, int n)
{
    float last = 0;
    for (int span = 1; 2 * span <= n; span *= 2)
        for (int k = 0; k < span; k++)
            for (int a = k; a + span < n; a += 2 * span) {
                last = EVEN(a);
                BUTTERFLY(float, EVEN, ODD, a, a + span, cosf(M_PI * k / span), sinf(M_PI * k / span))
            }
    return last;
}

// kept: carried may go another way
/* The first frame fills a table for the others. */
float carried(float *z, int frames)
{
    float cosines[32], sines[32];
    for (int frame = 0; frame < frames; frame++) {
        for (int span = 1; span < 64; span *= 2)
            for (int a = 0; a < 64; a++) {
                int k = a % span * 32 / span;
                if (frame == 0)
                    cosines[k] = cos(M_PI * k / 32), sines[k] = sin(M_PI * k / 32);
                if (!(a & span))
                    BUTTERFLY(float, EVEN, ODD, a, a + span, cosines[k], sines[k])
            }
        z[0] = fabsf(z[0]);
    }
    return z[0];
}

// kept: overtaken its printing
/* What it prints of a bin is not yet the bin. */
float overtaken(const float *x, float *re, float *im, int n)
{
    for (int k = 0; k < n; k++) {
        re[n - 1 - k] = im[n - 1 - k] = 0;
        for (int t = 0; t < n; t++) {
            float c = cos(2 * M_PI * ((k + 1) * t % n) / n), s = sin(2 * M_PI * ((k + 1) * t % n) / n);
            re[n - 1 - k] += x[2 * t] * c - x[2 * t + 1] * s, im[n - 1 - k] += x[2 * t] * s + x[2 * t + 1] * c;
        }
        printf("%f\n", re[k]);
    }
    return 0;
}

#define TURN 2

// kept: redefined could not be shown to compute the same
/* It would be a transform with the macro as it is at the end of the file. */
float redefined(float *z, int n)
{
    STAGES(float, EVEN, ODD, n, TURN)
    return z[0];
}

#undef TURN
#define TURN 1
