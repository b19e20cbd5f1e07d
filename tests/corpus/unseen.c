/* Code that only gcc sees, and that changes a plan and a gain. */
#include <stdlib.h>
#define REAL float
#include "opaque.h"
#include "tabled.h"

struct partial { int n; float *w; };
static float gain = 1;

struct partial *partial_new(int n)
{
    struct partial *p = malloc(sizeof *p);
    *p = (struct partial){n, malloc(n * sizeof(float))};
    fill_roots(p->w, n, -1);
    return p;
}

void partial_damp(struct partial *p)
{
#if !__has_builtin(__builtin_assume)
    p->w[4] /= 2;
#endif
}

void partial_amplify(void)
{
#if !__has_builtin(__builtin_assume)
    gain *= 2;
#endif
}

// accelerated: partial_fft with a plan from `partial_new`
void partial_fft(const struct partial *p, float *z)
{
    with_roots(z, p->n, p->w, 1);
    for (int i = 0; i < 2 * p->n; i++)
        z[i] *= gain;
}
