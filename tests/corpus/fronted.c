/* A wrapper with a cache that others can see. A guard that compared it would hold back the guard of the core. */
// everywhere
#include <stdlib.h>
#define REAL float
#include "tabled.h"

// accelerated: fronted_core complex DFT
void fronted_core(float *z, int n, const float *roots) { with_roots(z, n, roots, 1); }

float *fronting_roots;
int fronting_size;

// kept: fronting_fft which the caller could read afterwards
void fronting_fft(float *z, int n)
{
    if (n != fronting_size) {
        fronting_roots = realloc(fronting_roots, n * sizeof *fronting_roots);
        fill_roots(fronting_roots, n, -1);
        fronting_size = n;
    }
    fronted_core(z, n, fronting_roots);
}
