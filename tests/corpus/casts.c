/* A plan that is written through a cast, by a function that does not name its struct. */
#include <stdlib.h>
#include <string.h>
#define REAL float
#include "tabled.h"

struct handled { int n; float *w; };

void *handled_new(int n)
{
    struct handled *p = malloc(sizeof *p);
    *p = (struct handled){n, malloc(n * sizeof(float))};
    fill_roots(p->w, n, -1);
    return p;
}

struct owner { int rate; void *plan; };
void handled_damp(struct owner *owner)
{
    float *w;
    memcpy(&w, (char *)owner->plan + sizeof w, sizeof w);
    w[4] = 0;
}

// accelerated: handled_fft with a plan from `handled_new`
void handled_fft(const void *plan, float *z)
{
    const struct handled *p = plan;
    with_roots(z, p->n, p->w, 1);
}
