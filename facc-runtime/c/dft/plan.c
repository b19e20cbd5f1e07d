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
#if FACC_NATIVE_TAKES_ALL
    if (!FACC_IS_LINKED(facc_plan_on_back_end))
        return FACC_DECLINED;
#endif
    return facc_plan_on_back_end(n, scalar, &plan->kernel, memory);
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
        plan->untangling = FACC_IS_LINKED(facc_turns_table) ? facc_turns_table(n, scalar, memory) : NULL;
        return plan->untangling ? FACC_PLANNED : FACC_DECLINED;
    }

    /* The kernel comes first, so that a call which finds the planner busy has made no table in vain. */
    const facc_outcome outcome = plan_kernel(plan, library, n, kind, memory);
    if (outcome != FACC_PLANNED)
        return outcome;
    plan->scratch_bytes = facc_line_scratch(n, scalar, plan->kernel.scratch_bytes);

    if (kind & FACC_REAL) {
        plan->untangling = FACC_IS_LINKED(facc_untangling_table) ? facc_untangling_table(n, scalar, memory) : NULL;
        return plan->untangling ? FACC_PLANNED : FACC_DECLINED;
    }
    if ((kind & FACC_REVERSING) && facc_power_of_two(n)) {
        plan->reversed = reversal_table(n, memory);
        return plan->reversed ? FACC_PLANNED : FACC_DECLINED;
    }
    return FACC_PLANNED;
}
