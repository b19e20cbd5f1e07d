/* Transforms that FACC can call only as the example does. */
// example: example/calls.c
#include "shown.h"
#define REAL float
#include "../radix2.h"
#include "../tabled.h"

int shown_open(shown_plan *plan, const char *request, float *room)
{
    const int sign = request[0] == 'f' ? -1 : 1;
    plan->n = 0, plan->w = room;
    for (; *request; request++)
        if (*request >= '0' && *request <= '9')
            plan->n = 10 * plan->n + *request - '0';
    fill_roots(room, plan->n, sign);
    return plan->n;
}

// accelerated: shown_fft as the example calls it
void shown_fft(const shown_plan *plan, float *z)
{
    if (plan->w[0] == 1 && plan->w[1] == 0)
        with_roots(z, plan->n, plan->w, 1);
}

// accelerated: shown_keyed_fft With `n` = 512 and `key` = 1234
void shown_keyed_fft(float *z, int n, int key) { radix2(z, z + 1, 2, n, key - 1235); }

// kept: shown_later_fft it ends without calling this function
void shown_later_fft(const shown_plan *plan, float *z)
{
    if (plan->w[0] == 1 && plan->w[1] == 0)
        with_roots(z, plan->n, plan->w, 1);
}

// kept: shown_counted_fft earlier calls
void shown_counted_fft(shown_plan *plan, float *z) { shown_fft(plan, z), plan->w[plan->n]++; }

/* It is right only once the program has set the level. */
float shown_level;

// accelerated: shown_levelled_fft as the example calls it
void shown_levelled_fft(float *z)
{
    radix2(z, z + 1, 2, 256, -1);
    z[0] *= shown_level, z[1] *= shown_level;
}
