/* Makes a plan from a recipe, and runs it. */
#include "native.h"

void *facc_arena_resize(void *context, void *block, size_t bytes)
{
    facc_arena *arena = context;
    if (block) {
        arena->next = block;
        return NULL;
    }
    const size_t skipped = facc_lines((uintptr_t)arena->next) - (uintptr_t)arena->next, room = (size_t)(arena->end - arena->next);
    if (room < skipped || room - skipped < bytes)
        return NULL;
    arena->next += skipped + bytes;
    return arena->next - bytes;
}

/* A whole kernel takes interleaved numbers. Passes serve the other layouts, if there are any for the size. */
static int plan_whole(facc_native *plan, const facc_allocator *memory)
{
    const facc_unit *unit = plan->unit;
    const size_t others = unit->count - unit->wholes;
    for (size_t index = 0; index < unit->wholes; index++) {
        if (unit->costs[others + index].radix != plan->n)
            continue;
        facc_recipe passes;
        if (facc_estimate(plan->n, plan->scalar, unit->lanes, 1, unit->costs, others, &passes) && !facc_plan_passes(plan, &passes, memory))
            return 0;
        plan->run[FACC_PAIRS][FACC_PAIRS] = unit->kernels[index];
        return 1;
    }
    return 0;
}

static int run_dense(const void *state, const void *input, void *output, facc_call *call)
{
    const facc_native *plan = state;
    return plan->unit->dense(plan->n, plan->table, input, output, call);
}

static int plan_dense(facc_native *plan, const facc_allocator *memory)
{
    const size_t n = plan->n, half = n / 2, lanes = plan->unit->lanes, step = lanes / 2;
    if (!plan->unit->dense || n < lanes || n > FACC_MOST_DENSE)
        return 0;
    void *table = facc_take(memory, (half + step) * half * 4 * plan->scalar);
    for (size_t done = 0, at = 0; table && done < half; done += step)
        for (size_t j = 1; j <= half; j++, at += 2 * lanes)
            for (size_t lane = 0; lane < lanes; lane++) {
                const facc_number root = facc_root_of_unity(j * ((done + step > half ? half - step : done) + 1 + lane / 2), n);
                facc_put(table, at + lane, plan->scalar, root.re);
                facc_put(table, at + lanes + lane, plan->scalar, lane % 2 ? root.im : -root.im);
            }
    plan->table = table, plan->run[FACC_PAIRS][FACC_PAIRS] = run_dense;
    return table != NULL;
}

const facc_native *facc_native_plan(size_t n, facc_scalar scalar, const facc_recipe *recipe, const facc_allocator *memory)
{
    if (n == 0 || n > 4 * (size_t)FACC_MAX_POINTS || (scalar != FACC_F32 && scalar != FACC_F64) || !facc_native_has(recipe->isa))
        return NULL;
    facc_native *plan = facc_take(memory, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (facc_native){.n = n, .scalar = scalar, .unit = facc_units[recipe->isa][scalar == FACC_F64], .recipe = *recipe};
    switch (recipe->method) {
    case FACC_WHOLE: return plan_whole(plan, memory) ? plan : NULL;
    case FACC_PASSES: return facc_plan_passes(plan, recipe, memory) ? plan : NULL;
    case FACC_DENSE: return plan_dense(plan, memory) ? plan : NULL;
    case FACC_RADER: return facc_plan_rader(plan, memory) ? plan : NULL;
    case FACC_BLUESTEIN: return facc_plan_bluestein(plan, memory) ? plan : NULL;
    default: return NULL;
    }
}

size_t facc_native_scratch(const facc_native *plan) { return plan->scratch_bytes; }

void facc_native_run(const facc_native *plan, int sign, const void *input, void *output, void *scratch)
{
    facc_call call;
    facc_start_call(&call, plan->scalar, scratch, facc_window_of(FACC_ANY_RANGE, plan->scalar), sign);
    plan->run[FACC_PAIRS][FACC_PAIRS](plan, input, output, &call);
}

int facc_plan_tangling(facc_tangling *tangling, size_t n, facc_scalar scalar, const facc_allocator *memory)
{
    const facc_unit *unit = facc_unit_for(scalar, n / 2);
    const size_t lanes = unit->lanes;
    void *table = facc_take(memory, (n + 2 * lanes) * scalar);
    for (size_t k = 1; table && k <= n / 2; k += lanes)
        for (size_t lane = 0; lane < lanes; lane++) {
            const facc_number root = facc_root_of_unity(k + unit->order[lane], 2 * n);
            facc_put(table, 2 * (k - 1) + lane, scalar, (1 + root.im) / 2);
            facc_put(table, 2 * (k - 1) + lanes + lane, scalar, -root.re / 2);
        }
    *tangling = (facc_tangling){{.gap = n, .table = table}, unit};
    return table != NULL;
}
