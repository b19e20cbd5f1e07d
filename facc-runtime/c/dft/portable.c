/* A mixed-radix Stockham FFT in plain C. It serves builds that leave rustfft unoptimised. */
#include <math.h>
#include <string.h>

#include "../internal.h"

enum { LARGEST_RADIX = 13 };

typedef struct {
    size_t n;
    int count, radix[32];
    void *roots; /* exp(-2 pi i k / n) */
} stockham;

#define REAL float
#define NAME(name) name##_f32
#include "portable.inc"

#define REAL double
#define NAME(name) name##_f64
#include "portable.inc"

facc_outcome facc_portable_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel, const facc_allocator *memory)
{
    stockham plan = {.n = n};
    size_t rest = n;
    for (; rest % 4 == 0; rest /= 4)
        plan.radix[plan.count++] = 4;
    for (int radix = 2; radix <= LARGEST_RADIX; radix++)
        for (; rest % radix == 0; rest /= radix)
            plan.radix[plan.count++] = radix;
    stockham *s = rest == 1 && memory ? facc_take(memory, sizeof *s + 2 * n * scalar) : NULL;
    if (!s)
        return FACC_DECLINED;
    *s = plan;
    s->roots = s + 1;
    for (size_t k = 0; k < n; k++) {
        facc_store(s->roots, 2 * k, scalar, cos(2 * FACC_PI * (double)k / (double)n));
        facc_store(s->roots, 2 * k + 1, scalar, -sin(2 * FACC_PI * (double)k / (double)n));
    }
    *kernel = (facc_kernel){scalar == FACC_F32 ? run_f32 : run_f64, s, facc_room(n, scalar), scalar, 0};
    return FACC_PLANNED;
}
