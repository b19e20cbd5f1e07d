/* Called without its table, each of these looks like another transform, or like one of small sizes only. */
// accelerated: leafy_fft with a plan from `leafy_new`
// accelerated: rooted_fft after `make_roots`
// accelerated: echoing_fft With `is_echoed` = 0, it has
// kept: stunted_fft no size
#include <stdlib.h>
#define REAL float
#include "radix2.h"
#include "tabled.h"

struct leafy { int n; float *z, *w; };

struct leafy *leafy_new(int n, float *z)
{
    struct leafy *p = malloc(sizeof *p);
    *p = (struct leafy){n, z, malloc(n * sizeof(float))};
    fill_roots(p->w, n, -1);
    return p;
}

void leafy_fft(struct leafy *p)
{
    if (p->n <= 64)
        radix2(p->z, p->z + 1, 2, p->n, -1);
    else
        with_roots(p->z, p->n, p->w, 1);
}

static float roots[256];

void make_roots(void) { fill_roots(roots, 256, -1); }

void rooted_fft(float *z, int n)
{
    if (n <= 4)
        radix2(z, z + 1, 2, n, -1);
    else if (n <= 256)
        with_roots(z, n, roots, 256 / n);
}

/* It is right at four points only, with any setup. */
void stunted_fft(float *z, int n)
{
    if (n == 4)
        radix2(z, z + 1, 2, n, -1);
    else if (n <= 64)
        with_roots(z, n, roots, 3), z[0] = z[3];
}

/* Only some flags ask for a second result. */
void echoing_fft(float *z, float *echo, int n, int is_echoed)
{
    radix2(z, z + 1, 2, n, -1);
    for (int k = 0; is_echoed && k < n; k++)
        echo[k] = 2 * z[k];
}
