/* Tables that the build did not see. A pattern says which bytes a call of any size reads. They are copied when they
   are first met, and the adapter's first-call check then decides whether calls that find those bytes are taken. */
#include <stdatomic.h>
#include <string.h>

#include "tables.h"

/* The limits for one adapter. Plans of one size may differ in bytes that nobody has set. */
enum { MOST_OF_A_SIZE = 8, MOST_STATES = 256, MOST_BYTES = 128 << 20 };

static long long law_at(facc_law law, size_t points)
{
    return (long long)law.per_pair * (long long)(points / 2) + (points % 2 ? law.per_odd : 0) + law.fixed;
}

/* The pattern's spans at one size. A copy is left as scratch, which is not looked at. Returns 0 if one is too long. */
static int make_spans(const facc_rule *rules, unsigned count, size_t points, facc_span *spans)
{
    for (unsigned index = 0; index < count; index++) {
        const facc_rule *rule = rules + index;
        const long long offset = law_at(rule->offset, points), bytes = law_at(rule->bytes, points);
        if (offset < 0 || offset > MOST_BYTES || bytes < 0 || bytes > MOST_BYTES)
            return 0;
        const unsigned char test = rule->test == FACC_COPY ? FACC_SCRATCH : rule->test;
        const unsigned long long value = rule->constant + (unsigned long long)law_at(rule->value, points);
        spans[index] = (facc_span){test, rule->from, rule->to, (int)offset, (unsigned)bytes, value};
    }
    return 1;
}

/* Counts a new state against the limits, and gives its serial number, or zero. */
static unsigned admit(facc_patterns *all, size_t bytes)
{
    atomic_uint *count = (atomic_uint *)&all->learnt;
    atomic_size_t *total = (atomic_size_t *)&all->bytes;
    if (atomic_load(count) >= MOST_STATES || atomic_load(total) + bytes > MOST_BYTES)
        return 0;
    atomic_fetch_add(total, bytes);
    return atomic_fetch_add(count, 1) + 1;
}

/* A lasting state with these spans, and with the bytes that the rules say to copy. */
static facc_learnt *copy_state(facc_patterns *all, const facc_pattern *pattern, size_t points, const facc_span *spans,
                               const void **pointers)
{
    const facc_rule *rules = all->rules + pattern->first;
    size_t bytes = facc_round_up(sizeof(facc_learnt)) + facc_round_up(pattern->count * (sizeof(facc_span) + sizeof(void *)));
    size_t used = bytes;
    for (unsigned index = 0; index < pattern->count; index++)
        bytes += rules[index].test == FACC_COPY ? facc_round_up(spans[index].bytes) : 0;

    const unsigned serial = admit(all, bytes);
    facc_learnt *learnt = serial ? facc_keep(bytes) : NULL;
    if (!learnt)
        return NULL;
    facc_span *own = memcpy((char *)learnt + facc_round_up(sizeof *learnt), spans, pattern->count * sizeof *spans);
    void **copies = (void **)(own + pattern->count);
    learnt->state = (facc_state){(unsigned)points, (unsigned)points, 1, pattern->mode, 0, pattern->count, serial};
    learnt->own = (facc_states){&learnt->state, 1, own, copies, 0, NULL};

    for (unsigned index = 0; index < pattern->count; index++) {
        if (rules[index].test != FACC_COPY)
            continue;
        facc_span *span = own + index;
        copies[index] = memcpy((char *)learnt + used, (const char *)pointers[span->from] + span->offset, span->bytes);
        used += facc_round_up(span->bytes);
        span->test = FACC_BYTES;
        span->value = span->bytes <= 8 ? facc_fingerprint(copies[index], span->bytes) : 0;
    }
    return learnt;
}

/* Copies the tables, if their pointers and their members are as the pattern says. */
FACC_OUTLINE facc_learnt *learn(facc_patterns *all, const facc_pattern *pattern, size_t points, const void **pointers)
{
    facc_span spans[FACC_MOST_RULES];
    const facc_state outline = {0, 0, 0, 0, 0, pattern->count, 0};
    const facc_states known = {&outline, 1, spans, NULL, 0, NULL};
    if (!make_spans(all->rules + pattern->first, pattern->count, points, spans) || !facc_matches(&known, &outline, pointers))
        return NULL;
    return copy_state(all, pattern, points, spans, pointers);
}

const facc_state *facc_learn(facc_patterns *all, size_t points, unsigned modes, const void **pointers)
{
    const size_t buckets = sizeof all->buckets / sizeof *all->buckets;
    _Atomic(facc_learnt *) *bucket = (_Atomic(facc_learnt *) *)&all->buckets[((unsigned)points * 0x9E3779B1u >> 16) % buckets];

    for (const facc_pattern *pattern = all->patterns; pattern < all->patterns + all->count; pattern++) {
        if (!(modes >> pattern->mode & 1) || points < pattern->least || points % pattern->step)
            continue;

        unsigned others = 0;
        facc_learnt *first = atomic_load_explicit(bucket, memory_order_acquire);
        for (const facc_learnt *known = first; known; known = known->next) {
            if (known->state.points != points || known->state.mode != pattern->mode)
                continue;
            if (facc_matches(&known->own, &known->state, pointers))
                return &known->state;
            others++;
        }

        facc_learnt *learnt = others < MOST_OF_A_SIZE && facc_enabled() && facc_may_prepare() ? learn(all, pattern, points, pointers) : NULL;
        if (learnt) {
            do
                learnt->next = first;
            while (!atomic_compare_exchange_weak(bucket, &first, learnt));
            return &learnt->state;
        }
    }
    return NULL;
}
