/* The plans of the whole process. A thread that misses one makes it on its own and publishes it by a compare-and-swap,
   so no call waits. If another thread was first, that plan is used. None is ever evicted. */
#include <errno.h>

#ifdef FACC_NATIVE
#include "../dft/fused.h"
#else
#define facc_has_wishes(library, n, kind) 0
#endif
#include "memory.h"

/* The sum of all planned sizes bounds the memory that plans hold. */
enum { BUCKET_BITS = 10, MOST_PLANS = 1024, MOST_POINTS = 1 << 24 };

typedef struct entry {
    const facc_library *library;
    size_t key;
    const facc_plan *plan; /* null for a size that no kernel serves, so that it is not tried on every call */
    struct entry *next;
} entry;

static _Atomic(entry *) buckets[1 << BUCKET_BITS];
static atomic_size_t plan_count, point_count;

FACC_INLINE _Atomic(entry *) *bucket_of(size_t key) { return &buckets[(uint32_t)(key * 0x9E3779B1u) >> (32 - BUCKET_BITS)]; }

FACC_INLINE entry *find(entry *first, const facc_library *library, size_t key)
{
    while (first && (first->key != key || first->library != library))
        first = first->next;
    return first;
}

/* Returns the entry that is in the cache afterwards: this one, or an equal one that was there first. */
static entry *publish(entry *fresh)
{
    _Atomic(entry *) *bucket = bucket_of(fresh->key);
    entry *head = atomic_load(bucket);
    for (;;) {
        entry *earlier = find(head, fresh->library, fresh->key);
        if (earlier)
            return earlier;
        fresh->next = head;
        if (atomic_compare_exchange_weak(bucket, &head, fresh))
            return fresh;
    }
}

/* Makes an entry in the draft. Returns NULL if that failed for now, and may succeed later. */
static entry *draft_entry(facc_draft *draft, const facc_library *library, size_t n, unsigned kind)
{
    const facc_allocator memory = {facc_draft_resize, draft};
    facc_plan plan;
    const int saved = errno;
    const facc_outcome outcome = facc_plan_init(&plan, library, n, kind, &memory);
    errno = saved;
    if (outcome == FACC_BUSY) {
        atomic_fetch_add(&facc_setbacks, 1);
        return NULL;
    }

    struct { entry entry; facc_plan plan; } *made = facc_take(&memory, sizeof *made);
    if (draft->ran_out)
        return NULL;
    made->plan = plan;
    made->entry = (entry){library, facc_quick_key(n, kind), outcome == FACC_PLANNED ? &made->plan : NULL, NULL};
    return &made->entry;
}

FACC_OUTLINE const facc_plan *add_plan(const facc_library *library, size_t n, unsigned kind)
{
    if (atomic_load(&plan_count) >= MOST_PLANS || atomic_load(&point_count) + n > MOST_POINTS)
        return NULL;

    facc_draft draft = {0};
    entry *fresh = draft_entry(&draft, library, n, kind);
    entry *published = fresh ? publish(fresh) : NULL;
    if (!fresh || published != fresh) {
        facc_draft_discard(&draft);
        return published ? published->plan : NULL;
    }

    facc_draft_keep(&draft);
    atomic_fetch_add(&plan_count, 1);
    atomic_fetch_add(&point_count, n);
    return fresh->plan;
}

/* Where a library asks for nothing, its entry points to the common plan. */
FACC_OUTLINE const facc_plan *share_plan(const facc_library *library, size_t n, unsigned kind)
{
    const facc_plan *plan = facc_plan_for(&facc_common_library, n, kind);
    entry *fresh = plan ? facc_keep(sizeof *fresh) : NULL;
    if (fresh) {
        *fresh = (entry){library, facc_quick_key(n, kind), plan, NULL};
        publish(fresh);
    }
    return plan;
}

FACC_INLINE const facc_plan *look_up(const facc_library *library, size_t n, unsigned kind)
{
    if (n == 0 || n > FACC_MAX_POINTS)
        return NULL;

    const size_t key = facc_quick_key(n, kind);
    const entry *found = find(atomic_load_explicit(bucket_of(key), memory_order_acquire), library, key);
    if (FACC_LIKELY(found))
        return found->plan;
    if (library != &facc_common_library && !facc_has_wishes(library, n, kind))
        return share_plan(library, n, kind);
    return add_plan(library, n, kind);
}

const facc_plan *facc_cached_plan(const facc_library *library, size_t n, unsigned kind) { return look_up(library, n, kind); }

/* Weak, so that the verifier can keep its reference plans out of the cache. For adapters it calls the function above. */
#ifdef __ELF__
__attribute__((weak))
#endif
const facc_plan *facc_plan_for(const facc_library *library, size_t n, unsigned kind) { return look_up(library, n, kind); }
