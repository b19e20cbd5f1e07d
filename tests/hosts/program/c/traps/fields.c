/* Its plan has bit-fields, which lie elsewhere on Windows. */
#include "radix2.h"

struct plan { short spare : 4; int inverse : 2; int n; };

void *fields_new(int n, int inverse)
{
    struct plan *p = calloc(1, sizeof *p);
    p->n = n, p->inverse = inverse != 0;
    return p;
}

void fields_run(void *plan, float *z)
{
    const struct plan *p = plan;
    const int n = p->n;
    RADIX2(z, n, p->inverse ? 1 : -1)
}
