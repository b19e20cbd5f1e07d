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
        if (unit->costs[others + index].radix != plan->n || !unit->sets[FACC_SET_POWERS])
            continue;
        facc_recipe passes;
        if (facc_estimate(plan->n, plan->scalar, unit->lanes, 1, unit->costs, others, &passes) && !facc_plan_passes(plan, &passes, memory))
            return 0;
        plan->run[FACC_PAIRS][FACC_PAIRS] = unit->sets[FACC_SET_POWERS]->kernels[index];
        return 1;
    }
    return 0;
}

static int run_dense(const void *state, const void *input, void *output, facc_call *call)
{
    const facc_native *plan = state;
    return plan->unit->sets[FACC_SET_OTHERS]->dense(plan->n, plan->table, input, output, call);
}

static int plan_dense(facc_native *plan, const facc_allocator *memory)
{
    const size_t n = plan->n, half = n / 2, lanes = plan->unit->lanes, step = lanes / 2;
    if (!plan->unit->sets[FACC_SET_OTHERS]->dense || n < lanes || n > FACC_MOST_DENSE)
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
    const int needs_others = recipe->method != FACC_WHOLE && recipe->method != FACC_PASSES;
    if (needs_others && !facc_units[recipe->isa][scalar == FACC_F64]->sets[FACC_SET_OTHERS])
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

/* The packed codelets take fewer operations, but their table is twice as large, so they serve only sizes that stay in the cache.
   They also round a little more, which shows only in the shortest transforms. */
enum { LEAST_PACKED_POINTS = 32, MOST_PACKED_BYTES = 64 << 10 };

/* Writes the factors of a vector's worth of split bins, which two packed vectors hold. */
static void put_factors(const facc_tangling *tangling, const facc_unit *unit, facc_scalar scalar, size_t first, const facc_pair *roots)
{
    const size_t lanes = unit->lanes, pairs = lanes / 2;
    for (size_t lane = 0; lane < lanes; lane++) {
        const facc_pair root = roots[unit->order[lane]];
        facc_put_pair((void *)tangling->pass.table, 2 * first + lane, lanes, scalar, (facc_pair){(1 + root.im) / 2, -root.re / 2});
    }
    for (size_t bin = 0; tangling->packed.table && bin < lanes; bin++) {
        const size_t at = 4 * first + bin / pairs * 2 * lanes + bin % pairs * 2;
        const double re = (roots[bin].im - 1) / 2, im = -roots[bin].re / 2;
        facc_put_pair((void *)tangling->packed.table, at, 1, scalar, (facc_pair){re, re});
        facc_put_pair((void *)tangling->packed.table, at + lanes, 1, scalar, (facc_pair){-im, im});
    }
}

int facc_plan_tangling(facc_tangling *tangling, size_t n, facc_scalar scalar, const facc_allocator *memory)
{
    const facc_unit *unit = facc_unit_for(scalar, n / 2);
    const size_t lanes = unit->lanes, bytes = (n + 2 * lanes) * scalar;
    *tangling = (facc_tangling){.pass.gap = n, .packed.gap = n, .set = unit->sets[FACC_SET_REAL]};
    if (!tangling->set || !(tangling->pass.table = facc_take(memory, bytes)))
        return 0;
    const int suits_packed = lanes > 1 && n >= LEAST_PACKED_POINTS && 2 * n * scalar <= MOST_PACKED_BYTES;
    if (suits_packed && !(tangling->packed.table = facc_take(memory, 2 * bytes)))
        return 0;

    facc_roots roots = facc_roots_from(1, 1, 2 * n, scalar);
    facc_pair some[FACC_ROOTS_AT_ONCE];
    for (size_t done = 0; done < n / 2; done += lanes) {
        if (done % FACC_ROOTS_AT_ONCE == 0)
            facc_next_roots(&roots, some, FACC_ROOTS_AT_ONCE);
        put_factors(tangling, unit, scalar, done, some + done % FACC_ROOTS_AT_ONCE);
    }
    return 1;
}
