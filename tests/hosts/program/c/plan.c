#include "plan.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#ifdef _WIN32
int is_windows(void) { return 1; }
#else
int is_windows(void) { return 0; }
#endif

#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif

struct plan {
    float *roots;
    size_t n;
    int inverse;
};

plan *plan_new(size_t n, int inverse)
{
    plan *p = malloc(sizeof *p);
    if (!p || !(p->roots = malloc(n * sizeof *p->roots))) {
        free(p);
        return NULL;
    }
    p->n = n, p->inverse = inverse;
    for (size_t k = 0; k < n / 2; k++) {
        p->roots[2 * k] = (float)cos(2 * M_PI * k / n);
        p->roots[2 * k + 1] = (float)sin((inverse ? 2 : -2) * M_PI * k / n);
    }
    return p;
}

void plan_free(plan *p)
{
    free(p->roots);
    free(p);
}

void plan_run(const plan *p, float *z)
{
    const size_t n = p->n;
    assert(z != NULL);
    for (size_t i = 1, j = 0; i < n; i++) {
        size_t bit = n >> 1;
        for (; j & bit; bit >>= 1)
            j ^= bit;
        j ^= bit;
        for (size_t part = 0; i < j && part < 2; part++) {
            const float kept = z[2 * i + part];
            z[2 * i + part] = z[2 * j + part], z[2 * j + part] = kept;
        }
    }
    for (size_t half = 1; half < n; half *= 2)
        for (size_t start = 0; start < n; start += 2 * half)
            for (size_t k = 0; k < half; k++) {
                const float *w = p->roots + k * (n / half);
                float *a = z + 2 * (start + k), *b = a + 2 * half;
                const float re = b[0] * w[0] - b[1] * w[1], im = b[0] * w[1] + b[1] * w[0];
                b[0] = a[0] - re, b[1] = a[1] - im;
                a[0] += re, a[1] += im;
            }
}

int tables_init(tables *t, long n, int inverse)
{
    t->name = "tables", t->n = n, t->inverse = inverse;
    t->reversed = malloc(n * sizeof *t->reversed);
    t->roots = malloc(n * sizeof *t->roots);
    if (!t->reversed || !t->roots)
        return 0;
    t->reversed[0] = 0;
    for (long k = 1; k < n; k++)
        t->reversed[k] = t->reversed[k / 2] / 2 + (k % 2) * (n / 2);
    for (long k = 0; k < n / 2; k++)
        t->roots[2 * k] = cos(2 * M_PI * k / n), t->roots[2 * k + 1] = sin(2 * M_PI * k / n);
    return 1;
}

void tables_free(tables *t)
{
    free(t->reversed);
    free(t->roots);
}

void tables_run(const tables *t, double *z)
{
    const long n = t->n;
    const double sign = t->inverse ? 1 : -1;
    for (long i = 0; i < n; i++) {
        const long j = (long)t->reversed[i];
        if (i < j) {
            const double re = z[2 * i], im = z[2 * i + 1];
            z[2 * i] = z[2 * j], z[2 * i + 1] = z[2 * j + 1];
            z[2 * j] = re, z[2 * j + 1] = im;
        }
    }
    for (long half = 1; half < n; half *= 2)
        for (long start = 0; start < n; start += 2 * half)
            for (long k = 0; k < half; k++) {
                const double c = t->roots[k * (n / half)], s = sign * t->roots[k * (n / half) + 1];
                double *a = z + 2 * (start + k), *b = a + 2 * half;
                const double re = b[0] * c - b[1] * s, im = b[0] * s + b[1] * c;
                b[0] = a[0] - re, b[1] = a[1] - im;
                a[0] += re, a[1] += im;
            }
}
