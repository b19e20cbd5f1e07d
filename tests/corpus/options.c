/* Opaque plans. One goes uncompared only if the guard can read back all that its constructor was told, and nothing
   else stores to it. */
#include <stdio.h>
#include <stdlib.h>
#define REAL float
#include "opaque.h"
#include "tabled.h"

#define PLAN(name) \
    struct name { int n, inverse; float *w; }; \
    void name##_fft(const struct name *p, float *z) { with_roots(z, p->n, p->w, 1); } \
    void name##_free(struct name *p) { free(p->w), free(p); } \
    static struct name *name##_make(int n, int inverse) \
    { \
        struct name *p = malloc(sizeof *p); \
        *p = (struct name){n, inverse, malloc(n * sizeof(float))}; \
        fill_roots(p->w, n, inverse ? 1 : -1); \
        return p; \
    }

static void scale(float *w, int n, float factor)
{
    for (int k = 0; k < n; k++)
        w[k] *= factor;
}

// accelerated: sealed_fft with a plan from `sealed_new`
PLAN(sealed)
struct sealed *sealed_new(int n, int inverse) { return sealed_make(n, inverse); }

// accelerated: optioned_fft with a plan from `optioned_new`
struct settings { float damping; };
PLAN(optioned)
struct optioned *optioned_new(int n, const struct settings *settings)
{
    struct optioned *p = optioned_make(n, 0);
    if (settings)
        scale(p->w, n, settings->damping);
    return p;
}

// accelerated: graded_fft with a plan from `graded_new`
PLAN(graded)
struct graded *graded_new(int n, int loss)
{
    struct graded *p = graded_make(n, 0);
    scale(p->w, n, 1 - loss / 37 / 100.0f);
    return p;
}

// accelerated: fluent_fft with a plan from `fluent_new`
PLAN(fluent)
struct fluent *fluent_new(int n) { return fluent_make(n, 0); }
struct fluent *fluent_damped(struct fluent *p)
{
    scale(p->w, p->n, 0.5f);
    return p;
}

// accelerated: retuned_fft with a plan from `retuned_new`
PLAN(retuned)
struct retuned *retuned_new(int n) { return retuned_make(n, 0); }
void retuned_reverse(struct retuned *p)
{
    free(p->w);
    fill_roots(p->w = malloc(p->n * sizeof(float)), p->n, 1);
}

// accelerated: lending_fft with a plan from `lending_new`
PLAN(lending)
struct lending *lending_new(int n) { return lending_make(n, 0); }
void lending_roots(struct lending *p, float **roots) { *roots = p->w; }

/* Its plans can also be read from a file. */
// accelerated: stored_fft with a plan from `stored_new`
PLAN(stored)
struct stored *stored_new(int n) { return stored_make(n, 0); }
struct stored *stored_read(FILE *file)
{
    struct stored *p = malloc(sizeof *p);
    return fread(p, sizeof *p, 1, file) ? p : NULL;
}

// accelerated: preset_fft with a plan from `preset_new`
PLAN(preset)
struct preset *preset_new(int n) { return preset_make(n, 0); }
static float preset_roots[64] = {1, 0, 1, 0, 0.5f, -0.5f};
const struct preset preset_rough = {64, 0, preset_roots};
