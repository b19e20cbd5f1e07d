/* Regions whose scratch lies in a plan. */
#include "plans.h"
#include "../sums.h"
#include <stdlib.h>

#define MEMBERS { int n, copies; float *work, *other; }

#define CONSTRUCTOR(name, last) \
    struct name *name##_new(int n) \
    { \
        struct name *plan = calloc(1, sizeof *plan); \
        float *work = calloc(2 * n, sizeof *work); \
        plan->n = n, plan->work = work, last; \
        return plan; \
    }

// accelerated: closed_run in place on `z`
struct closed MEMBERS;
CONSTRUCTOR(closed, plan->other = NULL)

void closed_free(struct closed *plan)
{
    free(plan->work);
    free(plan);
}

float closed_run(struct closed *plan, float *z)
{
    float *work = plan->work;
    int n = plan->n;
    APART;
    THROUGH(work, n)
    return z[0];
}

// kept: fetched_run `fetched_get`
struct fetched MEMBERS;
CONSTRUCTOR(fetched, plan->other = NULL)

float fetched_get(struct fetched *plan)
{
    return plan->work[3];
}

float fetched_run(struct fetched *plan, float *z)
{
    THROUGH(plan->work, 32)
    return z[0];
}

// kept: punned_run `punned_get`
struct punned MEMBERS;
CONSTRUCTOR(punned, plan->other = NULL)

float punned_get(struct punned *plan)
{
    return ((float **)plan)[8 / sizeof(float *)][3];
}

float punned_run(struct punned *plan, float *z)
{
    float *work = plan->work;
    THROUGH(work, 32)
    return z[0];
}

// kept: aliased_run `aliased_new`
struct aliased MEMBERS;
CONSTRUCTOR(aliased, plan->other = work)

float aliased_run(struct aliased *plan, float *z)
{
    float *work = plan->work;
    THROUGH(work, 32)
    APART;
    return plan->other[3];
}

// kept: switched_run `switched_hold`
struct switched MEMBERS;
CONSTRUCTOR(switched, plan->copies = 1)

void switched_hold(struct switched *plan)
{
    plan->copies = 0;
}

float switched_run(struct switched *plan, float *z)
{
    float *work = plan->work;
    int copies = plan->copies;
    APART;
    THROUGH_IF(copies, work, 32)
    return z[0];
}

// kept: flagged_run may go another way
struct flagged MEMBERS;
CONSTRUCTOR(flagged, plan->other = NULL)

float flagged_run(struct flagged *plan, float *z, int copies)
{
    float *work = plan->work;
    THROUGH_IF(copies, work, 32)
    return z[0];
}

// kept: visible_run which the caller could read
CONSTRUCTOR(visible, (void)0)

float visible_run(struct visible *plan, float *z)
{
    float *work = plan->work;
    THROUGH(work, 32)
    return z[0];
}

// hint: vouched_run scratch(plan)
// accelerated: vouched_run in place on `z`
float vouched_run(struct visible *plan, float *z)
{
    float *work = plan->work;
    THROUGH(work, 32)
    return z[0];
}
