/* Real transforms. An even length runs as half as many pairs, with a pass that untangles the two
   halves. An odd one runs as a complex transform. */
#include <math.h>
#include <string.h>

#include "../internal.h"
#include "roots.h"

const char facc2_with_real = 1;

void *facc_untangling_table(size_t n, facc_scalar scalar, const facc_allocator *memory)
{
    void *table = facc_take(memory, 2 * n * scalar);
    facc_roots roots = facc_roots_from(0, 1, 2 * n, scalar);
    facc_pair some[FACC_ROOTS_AT_ONCE];
    for (size_t k = 0; table && k < n; k++) {
        if (k % FACC_ROOTS_AT_ONCE == 0)
            facc_next_roots(&roots, some, FACC_ROOTS_AT_ONCE);
        const facc_pair root = some[k % FACC_ROOTS_AT_ONCE];
        facc_put_pair(table, 2 * k, 1, scalar, (facc_pair){(1 + root.im) / 2, -root.re / 2});
    }
    return table;
}

typedef struct {
    const facc_dft *job;
    const facc_plan *plan;
    const facc_passes *passes;
    const facc_array *samples, *spectrum;
    facc_scalar scalar;
    size_t inner; /* how many bins lie between the real ones */
    char *first, *second, *scratch;
} line;

FACC_INLINE char *start_of(const line *l, const facc_slots *run)
{
    return (char *)(run->array ? l->spectrum->im : l->spectrum->re) + facc_at(run->start, l->job->n) * l->spectrum->scalar;
}

/* Whether the first two runs are the inner bins as ordinary complex numbers, in the working precision. */
FACC_INLINE int starts_with_pairs(const line *l)
{
    const facc_slots *re = l->job->packing->slots, *im = re + 1;
    return l->spectrum->scalar == l->scalar && re->bins == FACC_INNER && im->bins == FACC_INNER && re->part == FACC_RE && im->part == FACC_IM
        && re->step == 2 && im->step == 2 && start_of(l, im) == start_of(l, re) + l->scalar;
}

/* Whether the kernel can take the samples as pairs where they lie. */
FACC_INLINE int is_direct(const line *l)
{
    return l->job->n % 2 == 0 && l->samples->scalar == l->scalar && l->samples->step == 1
        && ((size_t)l->samples->re & (l->plan->kernel.alignment - 1)) == 0;
}

FACC_INLINE void convert(const line *l, const void *to, size_t to_step, facc_scalar to_scalar, const void *from,
                         size_t from_step, facc_scalar from_scalar)
{
    if (to_scalar == from_scalar && to_step == 1 && from_step == 1)
        memcpy((void *)to, from, l->job->n * to_scalar);
    else
        facc_convert(l->passes, to, (ptrdiff_t)to_step, to_scalar, from, (ptrdiff_t)from_step, from_scalar, l->job->n, 1);
}

static int forward(const line *l, int dry)
{
    const facc_dft *job = l->job;
    const facc_scalar scalar = l->scalar;
    const size_t odd = job->n % 2, points = odd ? job->n : job->n / 2;
    const void *from = l->samples->re;
    if (!is_direct(l)) {
        if (odd)
            memset(l->second, 0, 2 * points * scalar);
        convert(l, l->second, 1 + odd, scalar, from, l->samples->step, l->samples->scalar);
        from = l->second;
    }
    if (!facc_in_range(l->passes->peak(from, points), scalar, job->range))
        return 0;
    if (dry)
        return 1;
    l->plan->kernel.run(l->plan->kernel.state, -1, from, l->first, l->scratch);

    const facc_slots *run = job->packing->slots, *end = run + job->packing->count;
    if (!odd && starts_with_pairs(l)) {
        l->passes->untangle(start_of(l, run), l->first, l->plan->untangling, points, 1, job->scale * run[0].gain,
                            job->scale * run[1].gain);
        run += 2;
    }
    const double a = facc_load(l->first, 0, scalar), b = odd ? 0 : facc_load(l->first, 1, scalar);
    for (const char *bins = odd ? l->first + 2 * scalar : NULL; run < end; run++) {
        double gain = job->scale * run->gain;
        if (run->bins != FACC_INNER) {
            facc_store(start_of(l, run), 0, l->spectrum->scalar, gain == 0 ? 0 : gain * (run->bins == FACC_FIRST ? a + b : a - b));
            continue;
        }
        if (!bins)
            l->passes->untangle(l->second, l->first, l->plan->untangling, points, 1, 1, 1), bins = l->second;
        facc_convert(l->passes, start_of(l, run), run->step, l->spectrum->scalar, bins + run->part * scalar, 2, scalar, l->inner, gain);
    }
    return 1;
}

/* Brings the spectrum into `first`, whose first pair holds the two real bins, and checks it. */
static int unpack(const line *l)
{
    const facc_scalar scalar = l->scalar, given = l->spectrum->scalar;
    const facc_slots *run = l->job->packing->slots, *end = run + l->job->packing->count;
    double ignored = 0;
    facc_store(l->first, 1, scalar, 0);
    if (starts_with_pairs(l) && run[0].gain == 1 && run[1].gain == 1) {
        memcpy(l->first + 2 * scalar, start_of(l, run), 2 * l->inner * scalar);
        run += 2;
    }
    for (; run < end; run++)
        if (run->bins == FACC_INNER)
            facc_convert(l->passes, l->first + (2 + run->part) * scalar, 2, scalar, start_of(l, run), run->step, given, l->inner, run->gain);
        else if (run->gain != 0)
            facc_store(l->first, run->bins == FACC_LAST, scalar, run->gain * facc_load(start_of(l, run), 0, given));
        else if (l->job->range != FACC_ANY_RANGE)
            ignored += fabs(facc_load(start_of(l, run), 0, given));
    /* The original may add an unused number and take it away again, which only a small one survives. */
    uint32_t peak = l->passes->peak(l->first, l->inner + 1);
    return facc_in_range(peak, scalar, l->job->range)
        && (ignored == 0 || (peak && ignored <= ldexp(16, facc_exponent(peak, scalar))));
}

static void inverse(const line *l)
{
    const facc_dft *job = l->job;
    const facc_scalar scalar = l->scalar;
    const size_t odd = job->n % 2;
    const double lowest = facc_load(l->first, 0, scalar), highest = facc_load(l->first, 1, scalar);
    facc_store(l->second, 0, scalar, job->scale * (lowest + highest));
    facc_store(l->second, 1, scalar, odd ? 0 : job->scale * (lowest - highest));
    if (odd) {
        /* Twice the lower half has the same real part as both halves. */
        l->passes->stride(l->second + 2 * scalar, 1, l->first + 2 * scalar, 1, 2 * l->inner, 2 * job->scale);
        memset(l->second + 2 * (l->inner + 1) * scalar, 0, 2 * l->inner * scalar);
    } else {
        l->passes->untangle(l->second + 2 * scalar, l->first, l->plan->untangling, job->n / 2, -1, 2 * job->scale,
                            2 * job->scale);
    }
    const int direct = is_direct(l);
    l->plan->kernel.run(l->plan->kernel.state, 1, l->second, direct ? (void *)l->samples->re : l->first, l->scratch);
    if (!direct)
        convert(l, l->samples->re, l->samples->step, l->samples->scalar, l->first, 1 + odd, scalar);
}

int facc_real_line(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work, int dry)
{
    const size_t room = facc_room((job->n % 2 ? job->n : job->n / 2) + 1, scalar);
    const int back = job->sign > 0;
    const line l = {job, plan, facc_passes_for(scalar), back ? &job->output : &job->input, back ? &job->input : &job->output,
                    scalar, (job->n - 1) / 2, work, work + room, work + 2 * room};
    if (!back)
        return forward(&l, dry);
    if (!unpack(&l))
        return 0;
    if (!dry)
        inverse(&l);
    return 1;
}
