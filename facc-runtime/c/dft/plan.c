/* Chooses how a size is computed. */
#include "../internal.h"

#ifdef FACC_NATIVE
#include "fused.h"
#endif

static facc_outcome plan_kernel(facc_plan *plan, const facc_library *library, size_t n, unsigned kind, const facc_allocator *memory)
{
    const facc_scalar scalar = kind & (FACC_F32 | FACC_F64);
    (void)library;
#ifdef FACC_NATIVE
    if (!(kind & FACC_NOT_NATIVE) && facc_is_native(library, n, kind))
        return facc_fuse(plan, library, n, kind, memory) ? FACC_PLANNED : FACC_DECLINED;
#endif
    const facc_outcome direct = facc_backend_kernel(n, scalar, &plan->kernel, memory);
    return direct == FACC_DECLINED ? facc_bluestein_kernel(n, scalar, &plan->kernel, memory) : direct;
}

static const unsigned *reversal_table(size_t n, const facc_allocator *memory)
{
    unsigned *reversed = facc_take(memory, n * sizeof *reversed);
    if (!reversed)
        return NULL;

    reversed[0] = 0;
    for (size_t k = 1; k < n; k++)
        reversed[k] = reversed[k / 2] / 2 + (unsigned)(k % 2 * (n / 2));
    return reversed;
}

facc_outcome facc_plan_init(facc_plan *plan, const facc_library *library, size_t n, unsigned kind, const facc_allocator *memory)
{
    const facc_scalar scalar = kind & (FACC_F32 | FACC_F64);
    *plan = (facc_plan){.scratch_bytes = 0};
    if (n == 0 || n > FACC_MAX_POINTS)
        return FACC_DECLINED;
    if ((kind & FACC_TURNS) == FACC_TURNS) {
        plan->untangling = facc_turns_table(n, scalar, memory);
        return plan->untangling ? FACC_PLANNED : FACC_DECLINED;
    }

    /* The kernel comes first, so that a call which finds the planner busy has made no table in vain. */
    const facc_outcome outcome = plan_kernel(plan, library, n, kind, memory);
    if (outcome != FACC_PLANNED)
        return outcome;
    plan->scratch_bytes = 64 + 2 * facc_room(n + 1, scalar) + plan->kernel.scratch_bytes;

    if (kind & FACC_REAL) {
        plan->untangling = facc_untangling_table(n, scalar, memory);
        return plan->untangling ? FACC_PLANNED : FACC_DECLINED;
    }
    if (facc_power_of_two(n)) {
        plan->reversed = reversal_table(n, memory);
        return plan->reversed ? FACC_PLANNED : FACC_DECLINED;
    }
    return FACC_PLANNED;
}

static int warm_plan(const facc_library *library, size_t n, unsigned kind)
{
    const facc_plan *plan = facc_plan_for(library, n, kind);
    char *work = plan ? facc_claim(plan->scratch_bytes) : NULL;
    if (!work)
        return 0;

    /* The system gives a page only when it is first written. */
    memset(work, 0, plan->scratch_bytes - 64);
    return facc_unclaim(work, 1);
}

static int warm_library(const facc_library *library, size_t n)
{
    for (unsigned scalar = FACC_F32; scalar <= FACC_F64; scalar *= 2) {
        if (!warm_plan(library, n, scalar))
            return 0;
        if (n % 2 == 0 && !warm_plan(library, n / 2, scalar + FACC_REAL))
            return 0;
        if (facc_power_of_two(n) && !warm_plan(library, n, scalar + FACC_REVERSING))
            return 0;
    }
    return 1;
}

int facc_warm_up(size_t n)
{
#ifndef FACC_BARE
    for (const facc_library *library = atomic_load(&facc_libraries); library; library = library->next)
        if (!warm_library(library, n))
            return 0;
#endif
    return warm_library(&facc_common_library, n);
}
