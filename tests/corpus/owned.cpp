// A plan that comes in a smart pointer. The C function at the end lets the tests call it.
// everywhere
// accelerated: owned_fft with a plan from `make_owned`
#include <memory>
#define REAL float
#include "tabled.h"

struct Owned {
    std::unique_ptr<float[]> roots;
    int points;
};

std::unique_ptr<Owned> make_owned(int points)
{
    std::unique_ptr<Owned> plan(new Owned);
    plan->points = points;
    plan->roots.reset(new float[points]);
    fill_roots(plan->roots.get(), points, -1);
    return plan;
}

void owned_fft(const Owned &plan, float *z) { with_roots(z, plan.points, plan.roots.get(), 1); }

volatile int owned_calls;

extern "C" void owned_call(float *z, int n, int is_edited)
{
    owned_calls = n;
    std::unique_ptr<Owned> plan = make_owned(n);
    // With one sign changed, the table is neither that of the transform nor that of its inverse.
    if (is_edited)
        plan->roots[3] *= -1;
    owned_fft(*plan, z);
}
