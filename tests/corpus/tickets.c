/* Plans whose addresses travel in integers. */
#include <stdint.h>
#include <stdlib.h>
#define REAL float
#include "tabled.h"

typedef struct { int n; float *w; } ticketed;

uintptr_t ticket_open(int n)
{
    ticketed *plan = malloc(sizeof *plan);
    *plan = (ticketed){n, malloc(n * sizeof(float))};
    fill_roots(plan->w, n, -1);
    return (uintptr_t)plan;
}

void ticket_mute(uintptr_t ticket, int k) { ((ticketed *)ticket)->w[k] = 0; }

// accelerated: ticket_fft with a plan from `ticket_open`
int ticket_fft(uintptr_t ticket, float *z)
{
    if (!ticket)
        return -1;
    with_roots(z, ((ticketed *)ticket)->n, ((ticketed *)ticket)->w, 1);
    return 0;
}

// kept: marked_fft
void marked_fft(uintptr_t ticket, float *z)
{
    const ticketed *plan = (ticketed *)(ticket & ~(uintptr_t)1);
    with_roots(z, plan->n, plan->w, 1);
    z[0] *= 1 + (ticket & 1);
}
