/* A cache that is a container at file scope, so that code which runs at load and at exit names it too. */
#include <cstdio>
#include <vector>
#define REAL float
#include "radix2.h"

static void through(std::vector<float> &work, float *z, int n)
{
    work.resize(2 * n);
    for (int i = 0; i < 2 * n; i++)
        work[i] = z[i];
    radix2(&work[0], &work[1], 2, n, -1);
    for (int i = 0; i < 2 * n; i++)
        z[i] = work[i];
}

// accelerated: contained_fft complex DFT
static std::vector<float> scratch;
extern "C" void contained_fft(float *z, int n) { through(scratch, z, n); }

// kept: summarised_fft also uses
static struct Summary {
    std::vector<float> work;
    ~Summary() { if (work.size() > 1 << 20) std::puts("that was a long one"); }
} summary;
extern "C" void summarised_fft(float *z, int n) { through(summary.work, z, n); }
