/* Plans of passes: their tables, and the order in which their codelets run. */
#include "native.h"

/* The caller's side of a last pass. */
typedef struct {
    facc_layout layout;
    char *re, *im;
    const void *gains;
} destination;

static const destination IN_SCRATCH = {FACC_PAIRS, NULL, NULL, NULL};

/* The passes up to `inner` make *stretches*, which have no gaps. A later pass runs on one stretch of each of its inputs at a time. */
static size_t stretch_points(const facc_native *plan) { return plan->passes[plan->inner + 1].gap; }
static size_t count_stretches(const facc_native *plan, unsigned level) { return plan->passes[level].gap / stretch_points(plan); }

/* Runs a pass after `inner` on the stretches with this index. */
static void run_stretch(const facc_native *plan, unsigned level, size_t index, char *work, const destination *to)
{
    facc_pass pass = plan->passes[level];
    for (unsigned lower = plan->inner + 1, rest = (unsigned)index; lower < level; rest /= plan->radix[lower++])
        work += rest % plan->radix[lower] * plan->passes[lower].stride * plan->scalar;
    pass.table = (const char *)pass.table + index * 2 * pass.count * plan->unit->lanes * (plan->radix[level] - 1u) * plan->scalar;

    if (level + 1 < plan->count) {
        plan->middle[level](&pass, work, NULL, NULL, NULL);
        return;
    }

    const size_t points = index * stretch_points(plan), bytes = points * plan->scalar;
    if (to->layout == FACC_REVERSED) {
        pass.reversed += points;
        plan->last[FACC_REVERSED](&pass, work, to->re, NULL, to->gains);
    } else if (to->layout == FACC_SPLIT) {
        plan->last[FACC_SPLIT](&pass, work, to->re + bytes, to->im + bytes, to->gains);
    } else {
        plan->last[FACC_PAIRS](&pass, work, to->re + 2 * bytes, NULL, to->gains);
    }
}

FACC_INLINE void run_pass(const facc_native *plan, unsigned level, char *work, const destination *to)
{
    if (level <= plan->inner + 1) {
        const facc_codelet codelet = level + 1 < plan->count ? plan->middle[level] : plan->last[to->layout];
        codelet(&plan->passes[level], work, to->re, to->im, to->gains);
        return;
    }
    for (size_t index = 0, count = count_stretches(plan, level); index < count; index++)
        run_stretch(plan, level, index, work, to);
}

/* The middle passes up to `level`, on one part. Depth first, a part is finished while it is in the cache. */
static void descend(const facc_native *plan, unsigned level, char *work)
{
    const unsigned last = plan->count - 1;
    if (level <= plan->inner) {
        for (unsigned index = 1; index <= level && index < last; index++)
            plan->middle[index](&plan->passes[index], work, NULL, NULL, NULL);
        return;
    }
    for (unsigned part = 0; part < plan->radix[level]; part++)
        descend(plan, level - 1, work + part * plan->passes[level].stride * plan->scalar);
    if (level < last)
        run_pass(plan, level, work, &IN_SCRATCH);
}

/* A first pass over more than the inner caches hold. The processor cannot foresee where it writes, or follow all the
   rows of a large radix. So it is run on a few columns at a time, and what it will soon touch is asked for. */
static uint32_t first_from_afar(const facc_native *plan, const char *input, const facc_call *call)
{
    enum { STEP = 4, AHEAD = 8, FOLLOWED_STREAMS = 8 };
    const facc_layout layout = call->form & 3;
    const size_t pairs = (plan->unit->lanes + 1) / 2, radix = plan->radix[0], width = plan->scalar;
    facc_pass pass = plan->passes[0];
    uint32_t peak = 0;
    for (size_t left = pass.count; left; left -= pass.count) {
        const unsigned *entry = pass.table;
        pass.count = left < AHEAD + STEP ? left : STEP;
        for (size_t turn = AHEAD; left > pass.count && turn < AHEAD + STEP; turn++) {
            const unsigned *next = entry + turn * (pairs + 1);
            for (size_t row = 0, at = *next; radix > FOLLOWED_STREAMS && row < radix; row++, at += pass.gap)
                FACC_FETCH(layout == FACC_PAIRS ? input + 2 * at * width : (turn % 2 ? input : (const char *)call->input_im) + at * width);
            for (size_t column = 1; column <= pairs; column++)
                for (size_t byte = 0; byte < 2 * radix * width; byte += 64)
                    FACC_FETCH((char *)call->work + next[column] * width + byte);
        }
        const uint32_t own = plan->first[layout](&pass, call->work, (void *)input, (void *)call->input_im, &call->gains);
        peak = own > peak ? own : peak;
        pass.table = entry + STEP * (pairs + 1);
    }
    return peak;
}

static int run(const void *state, const void *input, void *output, facc_call *call)
{
    const facc_native *plan = state;
    const char *gains = (const char *)&call->gains;
    const facc_layout layout = call->form & 3;
    const uint32_t peak = plan->scratch_bytes >= FACC_BEYOND && layout != FACC_REVERSED && plan->unit->lanes > 2
        ? first_from_afar(plan, input, call)
        : plan->first[layout](plan->passes, call->work, (void *)input, (void *)call->input_im, gains);
    if (!facc_is_admitted(peak, plan->unit->lanes * plan->scalar, call->window))
        return 0;

    const destination to = {call->form >> 2 & 3, output, call->output_im, gains + 2 * plan->scalar};
    if (plan->count > 2)
        descend(plan, plan->count - 1, call->work);
    run_pass(plan, plan->count - 1, call->work, &to);
    return 1;
}

/* Runs a middle pass on each part of its size. */
static void each_part(const facc_native *plan, unsigned index, unsigned level, char *work)
{
    if (level <= index || level <= plan->inner)
        run_pass(plan, index, work, &IN_SCRATCH);
    else
        for (unsigned part = 0; part < plan->radix[level]; part++)
            each_part(plan, index, level - 1, work + part * plan->passes[level].stride * plan->scalar);
}

void facc_native_pass(const facc_native *plan, unsigned index, const void *input, void *output, void *scratch)
{
    facc_call call;
    facc_set_gains(&call, plan->scalar, 1, 1, 1);
    if (index == 0 && plan->count)
        plan->first[FACC_PAIRS](plan->passes, scratch, (void *)input, NULL, &call.gains);
    else if (index + 1 == plan->count)
        run_pass(plan, index, scratch, &(destination){FACC_PAIRS, output, NULL, &call.gains});
    else if (index < plan->count)
        each_part(plan, index, plan->count - 1, scratch);
}

/* The codelet for one of a unit's costs, or NULL if there is none for the layout, or its set is not linked. */
static facc_codelet codelet_of(const facc_unit *unit, size_t index, facc_layout layout)
{
    const facc_set_name for_pairs = facc_power_of_two(unit->costs[index].radix) ? FACC_SET_POWERS : FACC_SET_OTHERS;
    const facc_set *set = unit->sets[layout == FACC_SPLIT ? FACC_SET_SPLIT : layout == FACC_REVERSED ? FACC_SET_REVERSED : for_pairs];
    return set ? set->passes[index] : NULL;
}

/* Finds the codelets, and checks that they make up the size. */
static int find_codelets(facc_native *plan, const facc_recipe *recipe)
{
    const facc_unit *unit = plan->unit;
    size_t rest = plan->n;
    if (recipe->count < 2 || recipe->count > FACC_MOST_PASSES || recipe->block > 30 || recipe->tile > 10)
        return 0;
    for (unsigned level = 0; level < recipe->count; level++) {
        const facc_role role = level == 0 ? FACC_ROLE_FIRST : level + 1 < recipe->count ? FACC_ROLE_MIDDLE : FACC_ROLE_LAST;
        size_t index = 0;
        while (index < unit->count && (unit->costs[index].role != role || unit->costs[index].radix != recipe->radix[level]))
            index++;
        if (index == unit->count || rest % recipe->radix[level] || !(plan->middle[level] = codelet_of(unit, index, FACC_PAIRS)))
            return 0;
        for (facc_layout layout = FACC_PAIRS; layout < FACC_LAYOUTS && role != FACC_ROLE_MIDDLE; layout++)
            (role == FACC_ROLE_FIRST ? plan->first : plan->last)[layout] = codelet_of(unit, index, layout);
        plan->radix[level] = recipe->radix[level];
        rest /= recipe->radix[level];
    }
    plan->count = recipe->count;
    return rest == 1 && 2 * (plan->n / plan->radix[0]) >= unit->lanes;
}

/* Which number of its part a slot of a block holds. */
static size_t held(size_t first, size_t lanes, size_t block, size_t slot)
{
    const size_t blocks = facc_blocks(first, lanes), own = block % blocks;
    const int is_early = first < lanes ? slot < lanes / 2 : (own + 1) * lanes <= first;
    return block / blocks * first + (is_early ? own * lanes + slot : first + slot - lanes);
}

/* Writes the twiddles of input j of each butterfly. They are made for whole outputs of first butterflies at a time. */
static void put_twiddles(const facc_native *plan, unsigned level, size_t j, const unsigned char *order, void *table)
{
    const size_t points = plan->passes[level].gap, radix = plan->radix[level], lanes = plan->unit->lanes, first = plan->radix[0];
    const size_t most = FACC_ROOTS_AT_ONCE / first * first, most_slots = most / first * facc_blocks(first, lanes) * lanes;

    unsigned char numbers[2 * FACC_ROOTS_AT_ONCE];
    for (size_t slot = 0; slot < most_slots; slot++)
        numbers[slot] = (unsigned char)held(first, lanes, slot / lanes, order ? order[slot % lanes] : slot % lanes);

    facc_roots roots = facc_roots_from(0, j, points * radix, plan->scalar);
    size_t at = 2 * lanes * (j - 1);
    for (size_t done = 0; done < points; done += most) {
        const size_t count = points - done < most ? points - done : most;
        facc_pair some[FACC_ROOTS_AT_ONCE];
        facc_next_roots(&roots, some, count);

        const unsigned char *number = numbers;
        for (size_t blocks = count / first * facc_blocks(first, lanes); blocks; blocks--, at += 2 * lanes * (radix - 1))
            for (size_t lane = 0; lane < lanes; lane++)
                facc_put_pair(table, at + lane, lanes, plan->scalar, some[*number++]);
    }
}

/* Without an order of the lanes, they have the natural one. */
static const void *make_twiddles(const facc_native *plan, unsigned level, const unsigned char *order, const facc_allocator *memory)
{
    const size_t radix = plan->radix[level], lanes = plan->unit->lanes, first = plan->radix[0];
    const size_t blocks = plan->passes[level].gap / first * facc_blocks(first, lanes);
    void *table = facc_take(memory, 2 * blocks * lanes * (radix - 1) * plan->scalar + 1);
    for (size_t j = 1; table && j < radix; j++)
        put_twiddles(plan, level, j, order, table);
    return table;
}

int facc_plan_natural_lanes(facc_native *plan, const facc_allocator *memory)
{
    for (unsigned level = 1; level < plan->count; level++) {
        facc_pass *pass = &plan->passes[level];
        if (!pass->natural_table && !(pass->natural_table = make_twiddles(plan, level, NULL, memory)))
            return 0;
    }
    return 1;
}

static int make_roots(facc_pass *pass, facc_scalar scalar, const facc_allocator *memory)
{
    const size_t half = pass->radix / 2;
    void *table = facc_take(memory, 2 * (half + 1) * half * scalar);
    for (size_t k = 1, at = 0; table && k <= half; k += 2)
        for (size_t index = 0; index < 2 * half; index++, at += 2) {
            const facc_number root = facc_root_of_unity((index / 2 + 1) * (k + index % 2), pass->radix);
            facc_put(table, at, scalar, root.re);
            facc_put(table, at + 1, scalar, root.im);
        }
    return (pass->roots = table) != NULL;
}

/* A column's lowest digit chooses its part in the last pass, and its highest in the second. */
static unsigned place_of(const facc_native *plan, unsigned column)
{
    size_t place = 0;
    for (unsigned level = plan->count - 1; level > 0; column /= plan->radix[level--])
        place += column % plan->radix[level] * plan->passes[level].stride;
    return (unsigned)place;
}

/* Each vector of columns has two entries, the upper half first. The last vector overlaps the one before it,
   and its lower half is left out of the count if it has nothing new. */
static int make_entries(facc_native *plan, unsigned tile, const facc_allocator *memory)
{
    const size_t columns = plan->n / plan->radix[0], lanes = plan->unit->lanes, pairs = (lanes + 1) / 2;
    const size_t vectors = (columns + lanes - 1) / lanes;
    const size_t side = columns % (lanes << 2 * tile) ? 1 : (size_t)1 << tile;
    unsigned *entry = facc_take(memory, 2 * vectors * (pairs + 1) * sizeof *entry);
    plan->passes[0].table = entry;
    for (size_t visit = 0; entry && visit < vectors; visit++) {
        const size_t vector = visit / side % side * (vectors / side) + visit / side / side * side + visit % side;
        size_t end = (vector + 1) * lanes < columns ? (vector + 1) * lanes : columns;
        for (size_t half = 0; half < lanes / pairs; half++) {
            const size_t start = end > pairs ? end - pairs : 0;
            *entry++ = (unsigned)start;
            for (size_t column = start; column < start + pairs; column++)
                *entry++ = place_of(plan, (unsigned)column);
            end = start;
        }
    }
    return entry != NULL;
}

static int make_reversal(facc_native *plan, const facc_allocator *memory)
{
    facc_pass *first = plan->passes, *last = first + plan->count - 1;
    const size_t count = first->gap > last->gap ? first->gap : last->gap;
    unsigned *reversed = facc_take(memory, count * sizeof *reversed);
    for (size_t k = 0; reversed && k < count; k++)
        reversed[k] = k ? reversed[k / 2] / 2 + (unsigned)(k % 2 * (plan->n / 2)) : 0;
    return (first->reversed = last->reversed = reversed) != NULL;
}

int facc_plan_passes(facc_native *plan, const facc_recipe *recipe, const facc_allocator *memory)
{
    if (!find_codelets(plan, recipe))
        return 0;
    plan->inner = facc_lay_out(recipe, plan->scalar, plan->unit->lanes, plan->passes);
    plan->scratch_bytes = facc_lines(plan->passes[plan->count - 1].stride * plan->radix[plan->count - 1] * plan->scalar);
    for (unsigned level = 1; level < plan->count; level++) {
        facc_pass *pass = &plan->passes[level];
        if (!(pass->table = make_twiddles(plan, level, plan->unit->order, memory)))
            return 0;
        if (plan->radix[level] >= FACC_LEAST_PRIME && !make_roots(pass, plan->scalar, memory))
            return 0;
    }
    const int reverses = facc_power_of_two(plan->n) && plan->unit->sets[FACC_SET_REVERSED];
    if (!make_entries(plan, recipe->tile, memory) || (reverses && !make_reversal(plan, memory)))
        return 0;
    const int reads[FACC_LAYOUTS] = {1, plan->passes[0].gap >= plan->unit->lanes, reverses}, writes[FACC_LAYOUTS] = {1, plan->radix[0] % plan->unit->lanes == 0, reverses};
    for (int input = 0; input < FACC_LAYOUTS; input++)
        for (int output = 0; output < FACC_LAYOUTS; output++)
            if (reads[input] && plan->first[input] && writes[output] && plan->last[output])
                plan->run[input][output] = run;
    return 1;
}
