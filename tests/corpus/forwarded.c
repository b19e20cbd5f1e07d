/* Other functions get to a plan's scratch: through the transform, or as one that only lacks a hint. */
#define REAL float
#include "tabled.h"
#include <stdlib.h>
#include <string.h>

#define PLAN(name) \
    struct name##_plan { int n; float *roots, *work; }; \
    void *name##_new(int n) \
    { \
        struct name##_plan *p = malloc(sizeof *p); \
        p->n = n, p->roots = malloc(n * sizeof(float)), p->work = malloc(2 * n * sizeof(float)); \
        fill_roots(p->roots, n, -1); \
        return p; \
    } \
    void name##_fft(void *plan, const float *in, float *out) \
    { \
        struct name##_plan *p = plan; \
        memcpy(p->work, in, 2 * p->n * sizeof(float)); \
        with_roots(p->work, p->n, p->roots, 1); \
        memcpy(out, p->work, 2 * p->n * sizeof(float)); \
    }

// accelerated: sibling_fft complex DFT
PLAN(sibling)

// kept: sibling_spoiling_fft scratch(in)
void sibling_spoiling_fft(void *plan, float *in, float *out)
{
    struct sibling_plan *p = plan;
    for (int k = 0; k < 2 * p->n; k++)
        p->work[k] = 2 * in[k];
    for (int k = 0; k < 2 * p->n; k++)
        in[k] = p->work[k];
    for (int k = 0; k < 2 * p->n; k++)
        out[k] = in[k];
    with_roots(out, p->n, p->roots, 1);
}

/* It reads behind the plan, but only what it has just allocated. */
float sibling_renew(struct sibling_plan *p)
{
    p->work = calloc(2 * 4096, sizeof(float));
    return p->work[1];
}

volatile int sibling_frames;

void sibling_forward(void *plan, const float *in, float *out)
{
    sibling_fft(plan, in, out);
    sibling_frames++;
}

// kept: refed_fft `refed_again` also uses
PLAN(refed)

/* It hands the transform what the last call has left. */
void refed_again(void *plan, void *other, float *out) { refed_fft(other, ((struct refed_plan *)plan)->work, out); }

// kept: resumed_fft `resumed_again` also uses
PLAN(resumed)

/* A transform in its own right, of what the last call has left. */
// accelerated: resumed_again complex DFT
void resumed_again(void *plan, float *out)
{
    struct resumed_plan *p = plan;
    memcpy(out, p->work, 2 * p->n * sizeof(float));
    with_roots(out, p->n, p->roots, 1);
}
