/* One type of plan with many constructors, of which the furthest is the one for the transform. */
#include <stdlib.h>
#define REAL float
#include "tabled.h"

typedef struct { int n; float *w; } crowd;
typedef struct { int inverse; } crowd_options;

// accelerated: crowded_fft with a plan from `crowd_plain`
void crowded_fft(const crowd *plan, float *z) { with_roots(z, plan->n, plan->w, 1); }

static crowd *skewed(int n, int sign, float skew)
{
    crowd *plan = malloc(sizeof *plan);
    *plan = (crowd){n, malloc(n * sizeof(float))};
    fill_roots(plan->w, n, sign);
    for (int k = 0; k < n; k++)
        plan->w[k] += skew;
    return plan;
}

crowd *crowd_skewed_1(int n) { return skewed(n, -1, 0.9f); }
crowd *crowd_skewed_2(int n) { return skewed(n, -1, 0.8f); }
crowd *crowd_skewed_3(int n) { return skewed(n, -1, 0.7f); }
crowd *crowd_skewed_4(int n) { return skewed(n, -1, 0.6f); }
crowd *crowd_skewed_5(int n) { return skewed(n, -1, 0.5f); }
crowd *crowd_skewed_6(int n) { return skewed(n, -1, 0.4f); }
crowd *crowd_skewed_7(int n) { return skewed(n, -1, 0.3f); }
crowd *crowd_plain(int n, const crowd_options *options) { return skewed(n, options && options->inverse ? 1 : -1, 0); }
