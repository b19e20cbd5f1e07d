/* The default plan of a size, by estimate. */
#include "native.h"

static facc_isa widest(facc_scalar scalar, size_t most_lanes)
{
    facc_isa isa = FACC_ISAS;
    while (--isa > FACC_PLAIN && !(facc_isa_suits(isa, most_lanes) && facc_units[isa][scalar == FACC_F64]->lanes <= most_lanes)) {
    }
    return isa;
}

const facc_unit *facc_unit_for(facc_scalar scalar, size_t most_lanes)
{
    return facc_units[widest(scalar, most_lanes)][scalar == FACC_F64];
}

int facc_is_prime(size_t n)
{
    for (size_t factor = 2; factor * factor <= n; factor++)
        if (n % factor == 0)
            return 0;
    return n >= 2;
}

typedef struct { facc_recipe recipe; float time; } offer;

static void consider(offer *best, facc_recipe recipe, float time)
{
    if (time > 0 && (best->time == 0 || time < best->time))
        *best = (offer){recipe, time};
}

/* No codelet takes fewer nanoseconds for a vector of points in one stage of radix two. */
#define LEAST_STAGE_TIME 0.38f

static offer by_codelets(size_t n, facc_scalar scalar, int reverses)
{
    offer best = {0}, trial;
    for (int isa = FACC_ISAS - 1; isa >= FACC_PLAIN; isa--) {
        if (!facc_isa_suits((facc_isa)isa, n))
            continue;

        /* The search takes some microseconds, so it is left out where the unit cannot win. */
        const facc_unit *unit = facc_units[isa][scalar == FACC_F64];
        if (best.time && best.time * (float)unit->lanes < LEAST_STAGE_TIME * (float)n * (float)facc_log2(n))
            continue;
        trial.time = facc_estimate(n, scalar, unit->lanes, reverses, unit->costs, unit->count, &trial.recipe);
        trial.recipe.isa = (unsigned char)isa;
        consider(&best, trial.recipe, trial.time);
    }
    return best;
}

float facc_estimate_reversing(size_t n, facc_scalar scalar, facc_recipe *recipe)
{
    const offer best = by_codelets(n, scalar, 1);
    *recipe = best.recipe;
    return best.time;
}

float facc_native_estimate(size_t n, facc_scalar scalar, facc_recipe *recipe)
{
    if (n == 0 || n > 4 * (size_t)FACC_MAX_POINTS)
        return 0;
    offer best = by_codelets(n, scalar, 0);
    const facc_isa isa = widest(scalar, n);
    /* A matrix beats a convolution while it fits the first cache. */
    if (isa != FACC_PLAIN && !facc_power_of_two(n) && n <= (best.time ? FACC_MOST_DENSE : scalar == FACC_F32 ? 80 : 64)) {
        const size_t lanes = facc_units[isa][scalar == FACC_F64]->lanes, vectors = (n / 2 * 2 + lanes - 1) / lanes;
        consider(&best, (facc_recipe){.method = FACC_DENSE, .isa = isa}, 8 + (float)vectors * (3 + 0.3f * (float)n));
    }
    /* A convolution rounds more, so it is only for sizes that have no other plan. */
    if (best.time == 0) {
        const float per_point = 0.25f * (float)scalar / (float)facc_unit_for(scalar, n)->lanes + 0.1f;
        const float half = facc_is_prime(n) ? by_codelets(n - 1, scalar, 0).time : 0;
        consider(&best, (facc_recipe){.method = FACC_RADER}, half ? 2 * half + (0.8f + per_point) * (float)n : 0);
        for (size_t odd = 1; odd <= 15; odd += 2) {
            size_t m = odd;
            while (m < 2 * n - 1)
                m *= 2;
            if (best.time && best.time * (float)facc_unit_for(scalar, m)->lanes < 2 * LEAST_STAGE_TIME * (float)m * (float)facc_log2(m))
                continue;
            const float time = 2 * by_codelets(m, scalar, 0).time + 2 * per_point * (float)m;
            consider(&best, (facc_recipe){.method = FACC_BLUESTEIN, .length = (unsigned)m}, time);
        }
    }
    *recipe = best.recipe;
    return best.time;
}
