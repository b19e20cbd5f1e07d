/* Its plan is opaque and never changes, except on WebAssembly and Windows. */
#include "radix2.h"

struct plan { int n; double sign; };

void *setter_new(int n)
{
    struct plan *p = malloc(sizeof *p);
    p->n = n, p->sign = -1;
    return p;
}

void setter_adjust(void *plan)
{
#if defined _WIN32 || defined __wasm__
    ((struct plan *)plan)->sign = 1;
#endif
    (void)plan;
}

void setter_run(void *plan, float *z)
{
    const struct plan *p = plan;
    const int n = p->n;
    RADIX2(z, n, p->sign)
}
