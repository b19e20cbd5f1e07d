/* Plans that nest, hold scratch, hold the buffers, point to code, or travel by value. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define REAL float
#include "opaque.h"
#include "tabled.h"

struct inner { int n, inverse; float w[]; };
static struct inner *inner_new(int n, int inverse)
{
    struct inner *p = malloc(sizeof *p + n * sizeof(float));
    p->n = n, p->inverse = inverse;
    fill_roots(p->w, n, inverse ? 1 : -1);
    return p;
}

// accelerated: nested_rfft with a plan from `nested_new`
struct nested { struct inner *whole; float *work; };
int nested_new(void **made, int n, int inverse)
{
    struct nested *p = *made = malloc(sizeof *p);
    p->whole = inner_new(n, inverse), p->work = malloc(2 * n * sizeof(float));
    return 0;
}
void nested_free(void *plan)
{
    struct nested *p = plan;
    free(p->whole), free(p->work), free(p);
}
void nested_rfft(void *plan, const void *samples, void *bins)
{
    struct nested *p = plan;
    if (p->whole->inverse) {
        puts("this plan is for the way back");
        return;
    }
    for (int t = 0; t < p->whole->n; t++)
        p->work[2 * t] = ((const float *)samples)[t], p->work[2 * t + 1] = 0;
    with_roots(p->work, p->whole->n, p->whole->w, 1);
    memcpy(bins, p->work, (p->whole->n + 2) * sizeof(float));
}

/* Its inner transform goes by the plan's direction, and has a way of its own for equal arrays. */
// accelerated: layered_rfft with a plan from `layered_new`
struct layered { struct inner *whole; float *work; };
struct layered *layered_new(int n, int inverse)
{
    struct layered *p = malloc(sizeof *p);
    p->whole = inner_new(n, inverse), p->work = malloc(2 * n * sizeof(float));
    return p;
}
static void spread(const struct inner *plan, const float *samples, float *work)
{
    if (samples == work)
        puts("the arrays are the same");
    for (int t = 0; t < plan->n; t++) {
        if (plan->inverse)
            work[2 * t] = -samples[t];
        else
            work[2 * t] = samples[t];
        work[2 * t + 1] = 0;
    }
}
void layered_rfft(struct layered *p, const float *samples, float *bins)
{
    if (p->whole->inverse)
        return;
    spread(p->whole, samples, p->work);
    with_roots(p->work, p->whole->n, p->whole->w, 1);
    memcpy(bins, p->work, (p->whole->n + 2) * sizeof(float));
}

// kept: peeked_fft which `peeked_level` also uses
struct peeked { int n; float *w, *last; };
struct peeked *peeked_new(int n)
{
    struct peeked *p = malloc(sizeof *p);
    *p = (struct peeked){n, inner_new(n, 0)->w, calloc(2 * n, sizeof(float))};
    return p;
}
float peeked_level(const struct peeked *p) { return p->last[0]; }
void peeked_fft(struct peeked *p, const float *in, float *out)
{
    with_roots(memcpy(p->last, in, 2 * p->n * sizeof *in), p->n, p->w, 1);
    memcpy(out, p->last, 2 * p->n * sizeof *in);
}

// kept: chained_fft what it leaves in its plan changes the result of a later call
// accelerated: chained_mix with a plan from `chained_new`
struct chained { int n; float *w, *last; };
struct chained *chained_new(int n)
{
    struct chained *p = malloc(sizeof *p);
    *p = (struct chained){n, inner_new(n, 0)->w, calloc(2 * n, sizeof(float))};
    return p;
}
void chained_fft(struct chained *p, const float *in, float *out)
{
    with_roots(memcpy(p->last, in, 2 * p->n * sizeof *in), p->n, p->w, 1);
    memcpy(out, p->last, 2 * p->n * sizeof *in);
}
void chained_mix(const struct chained *p, float *z)
{
    with_roots(z, p->n, p->w, 1);
    z[1] += p->last[0];
}

// accelerated: bound_run from `p.in` (interleaved float) to `p.out` (interleaved float), with a plan from `bound_plan`
typedef struct bound { float *in, *out, *w; int n; void (*load)(float *, const float *, int); } bound;
static void load_whole(float *to, const float *from, int n) { memmove(to, from, 2 * n * sizeof *to); }
static void load_half(float *to, const float *from, int n) { memset(to + n, 0, n * sizeof *to), memmove(to, from, n * sizeof *to); }
bound bound_plan(int n, float *in, float *out, unsigned flags)
{
    return (bound){in, out, inner_new(n, 0)->w, n, flags & 256 ? load_half : load_whole};
}
void bound_run(bound p)
{
    p.load(p.out, p.in, p.n);
    with_roots(p.out, p.n, p.w, 1);
}
