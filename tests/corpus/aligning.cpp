// A template that only the standard library constructs, with an allocator of its own and a gain behind a reference.
// everywhere
// accelerated: Aligning<float>::run all times `gain`
// accelerated: Aligning<float>::run_capped With `gain` = -1, it has
// accelerated: aligning_core complex DFT
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <thread>
#include <vector>
#define REAL float
#define with_roots aligning_core
#include "tabled.h"

static const unsigned cores = std::thread::hardware_concurrency();

// The address for `free` lies before the samples, in their block.
static float *take(int count)
{
    void *block = malloc(count * sizeof(float) + 64);
    void **aligned = (void **)(((uintptr_t)block & ~(uintptr_t)63) + 64);
    aligned[-1] = block;
    return (float *)aligned;
}

static float times(float sample, const float &gain) { return sample * gain; }
static void cap(float &gain) { gain = gain > 100 && gain < 200 ? 100 : gain; }

template <class T> struct Aligning {
    int n;
    std::vector<T> roots;
    Aligning(int points) : n(points), roots(points) { fill_roots(roots.data(), n, -1); }

    void run(T *z, T gain) const
    {
        T *work = take(2 * n);
        for (int k = 0; k < 2 * n; k++)
            work[k] = z[k];
        with_roots(work, n, roots.data(), 1);
        for (int k = 0; k < 2 * n; k++)
            z[k] = gain == 1 ? work[k] : times(work[k], gain);
        free(((void **)work)[-1]);
    }

    void run_capped(T *z, T gain) const
    {
        cap(gain);
        with_roots(z, n, roots.data(), 1);
        for (int k = 0; k < 2 * n; k++)
            z[k] = times(z[k], gain);
    }
};

volatile unsigned aligning_cores;

extern "C" void aligning_call(float *z, int n, float gain, int is_capped)
{
    aligning_cores = cores;
    auto plan = std::make_shared<Aligning<float>>(n);
    is_capped ? plan->run_capped(z, gain) : plan->run(z, gain);
}
