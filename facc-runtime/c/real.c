/* A real transform of 2n samples, as a complex one of n pairs and a pass that untangles the two halves. */
#include <math.h>
#include <string.h>

#include "internal.h"

void *facc_untangling_table(size_t n, facc_scalar scalar)
{
    void *table = malloc(2 * n * scalar);
    for (size_t k = 0; table && k < n; k++) {
        double angle = FACC_PI * (double)k / (double)n;
        facc_store(table, 2 * k, scalar, (1 - sin(angle)) / 2);
        facc_store(table, 2 * k + 1, scalar, -cos(angle) / 2);
    }
    return table;
}

/* Whether the first two runs are the inner bins as ordinary complex numbers. */
static int starts_with_pairs(const facc_real_dft *job)
{
    const facc_slots *re = job->slots, *im = re + 1;
    return re->bins == FACC_INNER && im->bins == FACC_INNER && re->part == FACC_RE && im->part == FACC_IM
        && re->step == 2 && im->step == 2 && (const char *)im->at == (const char *)re->at + job->scalar;
}

static int forward(const facc_real_dft *job, const facc_plan *plan, const facc_passes *passes, char *work)
{
    const facc_scalar scalar = job->scalar;
    const size_t n = job->n, room = facc_room(n + 1, scalar);
    char *first = work, *second = work + room;
    facc_array pairs = {job->samples, (const char *)job->samples + scalar, 2, scalar, FACC_NATURAL};
    int aligned = facc_aligned(job->samples, plan->kernel.alignment);
    if (!facc_in_range(aligned ? passes->peak(job->samples, n) : passes->gather(second, &pairs, n), scalar, job->range))
        return 0;
    plan->kernel.run(plan->kernel.state, -1, aligned ? job->samples : second, first, work + 2 * room);

    const facc_slots *run = job->slots;
    if (starts_with_pairs(job)) {
        passes->untangle((void *)run->at, first, plan->untangling, n, 1, job->scale * run[0].gain, job->scale * run[1].gain);
        run += 2;
    }
    double even = facc_load(first, 0, scalar), odd = facc_load(first, 1, scalar);
    for (int untangled = 0; run < job->slots + job->count; run++) {
        double gain = job->scale * run->gain;
        if (run->bins != FACC_INNER) {
            facc_store(run->at, 0, scalar, gain == 0 ? 0 : gain * (run->bins == FACC_FIRST ? even + odd : even - odd));
            continue;
        }
        if (!untangled++)
            passes->untangle(second, first, plan->untangling, n, 1, 1, 1);
        passes->stride((void *)run->at, run->step, second + run->part * scalar, 2, n - 1, gain);
    }
    return 1;
}

static int inverse(const facc_real_dft *job, const facc_plan *plan, const facc_passes *passes, char *work)
{
    const facc_scalar scalar = job->scalar;
    const size_t n = job->n, room = facc_room(n + 1, scalar);
    char *first = work, *second = work + room;
    const facc_slots *run = job->slots;
    double ignored = 0;
    /* The first pair holds the first bin and the last, which are both real. */
    if (starts_with_pairs(job) && run[0].gain == 1 && run[1].gain == 1) {
        memcpy(first + 2 * scalar, run->at, 2 * (n - 1) * scalar);
        run += 2;
    }
    for (; run < job->slots + job->count; run++)
        if (run->bins == FACC_INNER)
            passes->stride(first + (2 + run->part) * scalar, 2, run->at, run->step, n - 1, run->gain);
        else if (run->gain != 0)
            facc_store(first, run->bins == FACC_LAST, scalar, run->gain * facc_load(run->at, 0, scalar));
        else
            ignored += fabs(facc_load(run->at, 0, scalar));
    /* The original may add an unused number and take it away again, which only a small one survives. */
    uint32_t peak = passes->peak(first, n);
    if (!facc_in_range(peak, scalar, job->range) || !(ignored <= (peak ? ldexp(16, facc_exponent(peak, scalar)) : 0)))
        return 0;

    double lowest = facc_load(first, 0, scalar), highest = facc_load(first, 1, scalar);
    facc_store(second, 0, scalar, job->scale * (lowest + highest));
    facc_store(second, 1, scalar, job->scale * (lowest - highest));
    passes->untangle(second + 2 * scalar, first, plan->untangling, n, -1, 2 * job->scale, 2 * job->scale);
    int aligned = facc_aligned(job->samples, plan->kernel.alignment);
    plan->kernel.run(plan->kernel.state, 1, second, aligned ? (void *)job->samples : first, work + 2 * room);
    if (!aligned)
        memcpy((void *)job->samples, first, 2 * n * scalar);
    return 1;
}

int facc_run_real(const facc_real_dft *job)
{
    const facc_plan *plan;
    char *work = facc_claim(job->n, job->scalar + FACC_REAL, &plan);
    if (!work)
        return 0;
    return facc_unclaim(work, (job->sign < 0 ? forward : inverse)(job, plan, facc_passes_for(job->scalar), work));
}
