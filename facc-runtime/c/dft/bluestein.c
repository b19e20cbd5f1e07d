/* Any size as a cyclic convolution of a power of two, for sizes that the back end declines. */
#include <math.h>
#include <string.h>

#include "../internal.h"

typedef struct {
    size_t n, m;
    facc_scalar scalar;
    facc_kernel inner;
    void *chirp;  /* exp(-i pi k^2 / n), for k below n */
    void *filter; /* the transform of its conjugate, over m */
} bluestein;

/* to = from * by, where `from` is conjugated first if before < 0, and the product if after < 0. */
#define PRODUCT(name, REAL) \
    static void name(REAL *to, const REAL *from, const REAL *restrict by, size_t n, REAL before, REAL after) \
    { \
        for (size_t k = 0; k < n; k++) { \
            REAL re = from[2 * k], im = before * from[2 * k + 1]; \
            to[2 * k] = re * by[2 * k] - im * by[2 * k + 1]; \
            to[2 * k + 1] = after * (re * by[2 * k + 1] + im * by[2 * k]); \
        } \
    }
PRODUCT(product_f32, float)
PRODUCT(product_f64, double)

static void product(const bluestein *b, void *to, const void *from, const void *by, size_t n, int before, int after)
{
    if (b->scalar == FACC_F32)
        product_f32(to, from, by, n, (float)before, (float)after);
    else
        product_f64(to, from, by, n, before, after);
}

static void run(const void *state, int sign, const void *input, void *output, void *scratch)
{
    const bluestein *b = state;
    const size_t room = facc_room(b->m, b->scalar);
    char *time = scratch, *frequency = time + room, *rest = frequency + room;
    product(b, time, input, b->chirp, b->n, -sign, 1);
    memset(time + 2 * b->n * b->scalar, 0, 2 * (b->m - b->n) * b->scalar);
    b->inner.run(b->inner.state, -1, time, frequency, rest);
    product(b, frequency, frequency, b->filter, b->m, 1, 1);
    b->inner.run(b->inner.state, 1, frequency, time, rest);
    product(b, output, time, b->chirp, b->n, 1, -sign);
}

/* `time` is zeroed and aligned, with room for two arrays of m and the inner kernel's scratch. */
static void fill_tables(bluestein *b, char *time)
{
    const size_t room = facc_room(b->m, b->scalar);
    for (size_t k = 0; k < b->n; k++) {
        double angle = FACC_PI * (double)((uint64_t)k * k % (2 * b->n)) / (double)b->n;
        double re = cos(angle), im = sin(angle);
        facc_store(b->chirp, 2 * k, b->scalar, re);
        facc_store(b->chirp, 2 * k + 1, b->scalar, -im);
        size_t places[2] = {k, (b->m - k) % b->m};
        for (int j = 0; j < 2; j++) {
            facc_store(time, 2 * places[j], b->scalar, re / (double)b->m);
            facc_store(time, 2 * places[j] + 1, b->scalar, im / (double)b->m);
        }
    }
    b->inner.run(b->inner.state, -1, time, time + room, time + 2 * room);
    memcpy(b->filter, time + room, 2 * b->m * b->scalar);
}

facc_outcome facc_bluestein_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel, const facc_allocator *memory)
{
    bluestein plan = {.n = n, .m = 1, .scalar = scalar};
    while (plan.m < 2 * n - 1)
        plan.m *= 2;
    const facc_outcome inner = facc_backend_kernel(plan.m, scalar, &plan.inner, memory);
    if (inner != FACC_PLANNED)
        return inner;

    const size_t scratch_bytes = 2 * facc_room(plan.m, scalar) + plan.inner.scratch_bytes;
    bluestein *b = facc_take(memory, facc_round_up(sizeof *b) + 2 * (n + plan.m) * scalar);
    char *block = b ? facc_take(memory, scratch_bytes) : NULL;
    if (!block)
        return FACC_DECLINED;

    *b = plan;
    b->filter = (char *)b + facc_round_up(sizeof *b);
    b->chirp = (char *)b->filter + 2 * b->m * scalar;
    fill_tables(b, memset(block, 0, scratch_bytes));
    memory->resize(memory->context, block, scratch_bytes);
    *kernel = (facc_kernel){run, b, scratch_bytes, scalar, 1};
    return FACC_PLANNED;
}
