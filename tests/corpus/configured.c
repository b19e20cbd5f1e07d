/* A constructor that reads its size and its direction from a struct. */
#include <stdlib.h>
#define REAL float
#include "tabled.h"

typedef struct { int is_inverse, points; float skew; } configuration;
typedef struct { int n; float *w; } configured;

configured *configured_open(const configuration *wanted)
{
    configured *plan = malloc(sizeof *plan);
    *plan = (configured){wanted->points, malloc(wanted->points * sizeof(float))};
    fill_roots(plan->w, plan->n, wanted->is_inverse ? 1 : -1);
    for (int k = 0; k < plan->n; k++)
        plan->w[k] += wanted->skew;
    return plan;
}

// accelerated: configured_fft of `wanted->points` points
void configured_fft(const configured *plan, float *z) { with_roots(z, plan->n, plan->w, 1); }
