#include <stdlib.h>

#include "butterflies.h"

struct plan { int n; };

struct plan *plan_new(int n)
{
    struct plan *plan = n < 2 || (n & (n - 1)) ? NULL : malloc(sizeof *plan);
    if (plan)
        plan->n = n;
    return plan;
}

void plan_run(const struct plan *plan, float *z) { butterflies(z, plan->n); }
