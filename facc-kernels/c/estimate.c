/* Chooses passes by the costs of their codelets. */
#include "facc_recipe.h"

enum { MOST_MIDDLES = 32 };

typedef struct {
    size_t n, width;
    const facc_cost *middles[MOST_MIDDLES]; /* those whose radix divides n */
    size_t middle_count;
    facc_recipe trial, *best;
    float least, waste; /* the second is the lanes that a point takes in scratch */
} search;

/* The cost of a pass that follows passes whose radices multiply to `done`. */
static float price(const search *s, const facc_cost *cost, size_t done)
{
    const size_t apart = cost->role == FACC_ROLE_FIRST ? s->n / cost->radix : done;
    const float time = 2 * apart * s->width < FACC_FAR ? cost->near : cost->far;
    if (cost->role != FACC_ROLE_FIRST)
        return time * s->waste;

    /* A first pass scatters its outputs. Beyond the inner caches, that costs more if each is only a cache line. */
    return 2 * s->n * s->width >= FACC_BEYOND && 2 * cost->radix * s->width <= 64 ? 1.5f * time : time;
}

/* Tries middle passes in falling order of radix: a large one does best where its inputs are close. */
static void add_middles(search *s, const facc_cost *last, size_t done, unsigned rest, unsigned count, unsigned most, float spent)
{
    if (s->least && spent >= s->least)
        return;
    if (rest == 1) {
        s->trial.radix[count] = last->radix, s->trial.count = (unsigned char)(count + 1);
        *s->best = s->trial, s->least = spent;
        return;
    }
    for (size_t index = s->middle_count; index-- > 0 && count + 1 < FACC_MOST_PASSES;) {
        const facc_cost *cost = s->middles[index];
        if (cost->radix <= most && rest % cost->radix == 0) {
            s->trial.radix[count] = cost->radix;
            add_middles(s, last, done * cost->radix, rest / cost->radix, count + 1, cost->radix, spent + price(s, cost, done));
        }
    }
}

/* Keeps the middle passes that can be of use. Returns 0 if no pass takes some prime factor of n, so that there is no plan. */
static int find_middles(search *s, const facc_cost *costs, size_t count)
{
    size_t rest = s->n;
    for (const facc_cost *cost = costs; cost < costs + count; cost++) {
        if (s->n % cost->radix)
            continue;
        if (cost->role == FACC_ROLE_MIDDLE && s->middle_count < MOST_MIDDLES)
            s->middles[s->middle_count++] = cost;
        for (unsigned factor = 2; factor <= cost->radix; factor++)
            while (cost->radix % factor == 0 && rest % factor == 0)
                rest /= factor;
    }
    return rest == 1;
}

float facc_estimate(size_t n, size_t width, size_t lanes, int reverses, const facc_cost *costs, size_t count, facc_recipe *recipe)
{
    search s = {n, width, {0}, 0, {0, FACC_PASSES, 0, 12, 1, 0, 0, {0}}, recipe, 0, 1};
    const facc_cost *const end = costs + count;
    if (n == 0 || n >> 31 || !find_middles(&s, costs, count))
        return 0;

    for (const facc_cost *first = costs; first < end; first++) {
        if (first->role == FACC_ROLE_WHOLE && first->radix == n) {
            *recipe = (facc_recipe){0, FACC_WHOLE, 0, 0, 0, 0, 0, {0}};
            return first->near * (float)n;
        }
        /* A vector holds half as many complex numbers as it has lanes. */
        if (first->role != FACC_ROLE_FIRST || n % first->radix || 2 * (n / first->radix) < lanes)
            continue;
        s.trial.radix[0] = first->radix, s.waste = (float)(facc_blocks(first->radix, lanes) * lanes) / first->radix;
        for (const facc_cost *last = costs; last < end; last++)
            if (last->role == FACC_ROLE_LAST && n / first->radix % last->radix == 0 && (!reverses || 2u * last->radix >= lanes))
                add_middles(&s, last, first->radix, (unsigned)(n / first->radix / last->radix), 1, 255, price(&s, first, 1) + price(&s, last, n / last->radix));
    }
    /* Each pass also takes a moment to start. */
    return s.least ? s.least * (float)n + 3 * (float)recipe->count : 0;
}
