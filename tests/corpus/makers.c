/* One type of plan with many constructors, of which the furthest is the one for the transform. */
#include <stdlib.h>
#define REAL float
#include "tabled.h"

typedef struct { int n; float *w; } throng;
typedef struct { int inverse; } throng_options;

// accelerated: throng_fft with a plan from `throng_plain`
void throng_fft(const throng *plan, float *z) { with_roots(z, plan->n, plan->w, 1); }

static throng *skewed(int n, int sign, float skew)
{
    throng *plan = malloc(sizeof *plan);
    *plan = (throng){n, malloc(n * sizeof(float))};
    fill_roots(plan->w, n, sign);
    for (int k = 0; k < n; k++)
        plan->w[k] += skew;
    return plan;
}

throng *throng_skewed_1(int n) { return skewed(n, -1, 0.9f); }
throng *throng_skewed_2(int n) { return skewed(n, -1, 0.8f); }
throng *throng_skewed_3(int n) { return skewed(n, -1, 0.7f); }
throng *throng_skewed_4(int n) { return skewed(n, -1, 0.6f); }
throng *throng_skewed_5(int n) { return skewed(n, -1, 0.5f); }
throng *throng_skewed_6(int n) { return skewed(n, -1, 0.4f); }
throng *throng_skewed_7(int n) { return skewed(n, -1, 0.3f); }
throng *throng_plain(int n, const throng_options *options) { return skewed(n, options && options->inverse ? 1 : -1, 0); }
