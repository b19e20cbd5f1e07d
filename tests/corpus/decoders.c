/* Plans and tables that only lie in the struct of a decoder. */
#include <stdlib.h>
#define REAL float
#include "tabled.h"

typedef struct { int n; float *w; } inner_plan;
typedef struct { float level; inner_plan plan; } decoder;

decoder *decoder_open(int n)
{
    decoder *d = malloc(sizeof *d);
    d->level = 0, d->plan.n = n, d->plan.w = malloc(n * sizeof(float));
    fill_roots(d->plan.w, n, -1);
    return d;
}

void decoder_mute(decoder *d, int k) { d->plan.w[k] = 0; }

// accelerated: inner_fft with a plan in a struct from `decoder_open`
void inner_fft(const inner_plan *plan, float *z) { with_roots(z, plan->n, plan->w, 1); }

void decoder_listen(decoder *d, float *z)
{
    inner_fft(&d->plan, z);
    d->level = fmaxf(d->level, z[0]);
}

/* Many functions fill a part of this struct, and only the one that is furthest from the transform fills its tables. */
typedef struct { int settings[8]; float *roots[2]; } stream;

void stream_prepare(stream *s, int block, int n)
{
    s->roots[block] = malloc(n * sizeof(float));
    fill_roots(s->roots[block], n, -1);
}

#define SETTER(k) void stream_set##k(stream *s, int value, int more) { s->settings[k] = value + more; }
SETTER(0) SETTER(1) SETTER(2) SETTER(3) SETTER(4) SETTER(5) SETTER(6) SETTER(7)

// accelerated: stream_fft with a plan from `stream_prepare`
void stream_fft(float *z, int n, const stream *s, int block) { with_roots(z, n, s->roots[block], 1); }

/* The owner reads what the transform leaves in the plan. */
typedef struct { int n; float *w, *last; } noting_plan;
typedef struct { int frames; noting_plan plan; } meter;

meter *meter_open(int n)
{
    meter *m = malloc(sizeof *m);
    m->plan.n = n, m->plan.w = malloc(n * sizeof(float)), m->plan.last = malloc(2 * n * sizeof(float));
    fill_roots(m->plan.w, n, -1);
    return m;
}

// kept: noting_fft `meter_read`
void noting_fft(const noting_plan *plan, float *z)
{
    for (int k = 0; k < 2 * plan->n; k++)
        plan->last[k] = z[k];
    with_roots(plan->last, plan->n, plan->w, 1);
    for (int k = 0; k < 2 * plan->n; k++)
        z[k] = plan->last[k];
}

float meter_read(meter *m, float *z) { return noting_fft(&m->plan, z), m->plan.last[0]; }
