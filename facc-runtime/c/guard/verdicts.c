/* What an adapter's first-call checks have found, by shape. */
#include "../internal.h"

enum { MOST_VERDICTS = 512 };

typedef struct entry {
    facc_shape shape;
    int verdict;
    struct entry *next;
} entry;

static _Atomic(entry *) *bucket_of(facc_verdicts *verdicts, const facc_shape *shape)
{
    uint32_t hash = 0;
    for (unsigned i = 0; i < sizeof shape->words / sizeof *shape->words; i++)
        hash += shape->words[i] * (2654435761u + 2246822518u * i);
    return (_Atomic(entry *) *)&verdicts->buckets[(hash >> 20) % (sizeof verdicts->buckets / sizeof *verdicts->buckets)];
}

static int is_same(const facc_shape *a, const facc_shape *b)
{
    unsigned difference = 0;
    for (size_t i = 0; i < sizeof a->words / sizeof *a->words; i++)
        difference |= a->words[i] ^ b->words[i];
    return difference == 0;
}

static const entry *find(const entry *first, const facc_shape *shape)
{
    while (first && !is_same(&first->shape, shape))
        first = first->next;
    return first;
}

int facc_verdict(facc_verdicts *verdicts, const facc_shape *shape)
{
    const entry *found = find(atomic_load_explicit(bucket_of(verdicts, shape), memory_order_acquire), shape);
    if (found)
        return found->verdict;
    return atomic_load((atomic_uint *)&verdicts->count) < MOST_VERDICTS ? FACC_UNTRIED : FACC_REFUSED;
}

void facc_record_verdict(facc_verdicts *verdicts, const facc_shape *shape, int verdict)
{
    entry *fresh = facc_keep(sizeof *fresh);
    if (!fresh)
        return;
    fresh->shape = *shape;
    fresh->verdict = verdict;

    _Atomic(entry *) *bucket = bucket_of(verdicts, shape);
    entry *head = atomic_load(bucket);
    do {
        if (find(head, shape))
            return;
        fresh->next = head;
    } while (!atomic_compare_exchange_weak(bucket, &head, fresh));
    atomic_fetch_add((atomic_uint *)&verdicts->count, 1);
}
