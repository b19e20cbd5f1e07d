/* Tables that lie in a larger struct, and that nothing can make for an experiment: they are known by their values. */
// everywhere
#include <math.h>
#include <stdlib.h>

struct front_end {
    int length, half;
    float *cosines, *sines, *frame;
};

// accelerated: front_fft with tables that the caller computes
static void front_fft(struct front_end *f)
{
    for (int span = f->half, hop = 1; span > 0; span /= 2, hop *= 2)
        for (int top = 0; top + 2 * span <= f->length; top += 2 * span)
            for (int k = 0; k < span; k++) {
                float *a = f->frame + 2 * (top + k), *b = a + 2 * span, x = a[0] - b[0], y = a[1] - b[1];
                float c = f->cosines[k * hop], s = f->sines[k * hop];
                a[0] += b[0], a[1] += b[1];
                b[0] = x * c + y * s, b[1] = y * c - x * s;
            }
}

volatile int handed_calls;

/* `skew` is added to one sine, and `half` need not be half of n. */
void handed_call(float *z, int n, int half, float skew)
{
    struct front_end f = {n, half, malloc(n * sizeof(float)), malloc(n * sizeof(float)), z};
    for (int k = 0; k < n; k++)
        f.cosines[k] = cos(2 * M_PI * k / n), f.sines[k] = sin(2 * M_PI * k / n);
    f.sines[n / 8] += skew;
    handed_calls = n;
    front_fft(&f);
    free(f.cosines), free(f.sines);
}

// accelerated: blocked_call complex DFT
void blocked_call(float *z, int n)
{
    handed_calls = n;
    {
        for (int span = n / 2; span > 1; span /= 2)
            for (int k = 0; k < span; k++)
                for (int top = k; top + span < n; top += 2 * span) {
                    float *a = z + 2 * top, *b = a + 2 * span, x = a[0] - b[0], y = a[1] - b[1];
                    float c = cos(M_PI * k / span), s = sin(M_PI * k / span);
                    a[0] += b[0], a[1] += b[1];
                    b[0] = x * c + y * s, b[1] = y * c - x * s;
                }
    }
    {
        for (float *a = z; a + 4 <= z + 2 * n; a += 4) {
            float x = a[0] - a[2], y = a[1] - a[3];
            a[0] += a[2], a[1] += a[3], a[2] = x, a[3] = y;
        }
    }
}
