/* A work array in a public struct. Its constructor sets a default stream on an error path, which shares nothing. */
// kept: workspace_fft scratch(work)
#include <stdio.h>
#include <stdlib.h>
#define REAL float
#include "radix2.h"

struct workspace { int n; float *room; };
FILE *workspace_stream;

struct workspace *workspace_new(int n)
{
    if (n < 1) {
        if (!workspace_stream)
            workspace_stream = stderr;
        fputs("no points\n", workspace_stream);
        return NULL;
    }
    struct workspace *work = malloc(sizeof *work);
    work->n = n, work->room = malloc(2 * n * sizeof(float));
    return work;
}

void workspace_fft(float *z, struct workspace *work)
{
    for (int k = 0; k < 2 * work->n; k++)
        work->room[k] = z[k];
    radix2(work->room, work->room + 1, 2, work->n, -1);
    for (int k = 0; k < 2 * work->n; k++)
        z[k] = work->room[k];
}

/* Callers have this plan as `void *`, but a function that makes one for itself looks into it. */
// kept: pried_fft `pried_bin` also uses
struct pried { int n; float *room; };

void *pried_new(int n)
{
    struct pried *plan = malloc(sizeof *plan);
    plan->n = n, plan->room = malloc(2 * n * sizeof(float));
    return plan;
}

void pried_fft(void *opaque, float *z)
{
    struct pried *plan = opaque;
    for (int k = 0; k < 2 * plan->n; k++)
        plan->room[k] = z[k];
    radix2(plan->room, plan->room + 1, 2, plan->n, -1);
    for (int k = 0; k < 2 * plan->n; k++)
        z[k] = plan->room[k];
}

float pried_bin(float *z, int n)
{
    struct pried *plan = pried_new(n);
    pried_fft(plan, z);
    const float bin = plan->room[2];
    free(plan->room), free(plan);
    return bin;
}
