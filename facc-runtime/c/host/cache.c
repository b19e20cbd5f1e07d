/* The plans of the whole process. A thread that misses one makes it on its own and publishes it by a compare-and-swap,
   so no call waits. If another thread was first, that plan is used. None is ever evicted. */
#include <errno.h>

#ifdef FACC_NATIVE
#include "../dft/fused.h"
#else
#define facc_has_wishes(library, n, kind) 0
#endif
#include "memory.h"

/* The bytes are those of all plans but the largest, which is about as large as its data. */
enum { BUCKET_BITS = 10, MOST_PLANS = 1024, MOST_BYTES = 64 << 20 };

typedef struct entry {
    const facc_library *library;
    size_t key;
    const facc_plan *plan; /* null for a size that no kernel serves, so that it is not tried on every call */
    struct entry *next;
} entry;

static _Atomic(entry *) buckets[1 << BUCKET_BITS];
static atomic_size_t plan_count, all_bytes, largest_bytes;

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

/* Whether a plan of so many bytes has room. Threads that plan together may each find that it has. */
static int has_room(size_t bytes)
{
    const size_t largest = facc_max(atomic_load(&largest_bytes), bytes);
    return atomic_load(&all_bytes) + bytes <= MOST_BYTES + largest;
}

static void count_plan(size_t bytes)
{
    size_t largest = atomic_load(&largest_bytes);
    while (bytes > largest && !atomic_compare_exchange_weak(&largest_bytes, &largest, bytes)) {
    }
    atomic_fetch_add(&all_bytes, bytes);
    atomic_fetch_add(&plan_count, 1);
}

/* A plan's tables are all written at once. */
static void *resize(void *draft, void *block, size_t bytes)
{
    void *given = facc_draft_resize(draft, block, bytes);
    if (given)
        facc_prefer_large_pages(given, bytes);
    return given;
}

/* Remembers that a size has no plan. */
static const facc_plan *add_refusal(const facc_library *library, size_t key)
{
    entry *fresh = facc_keep(sizeof *fresh);
    if (!fresh)
        return NULL;

    *fresh = (entry){library, key, NULL, NULL};
    const entry *published = publish(fresh);
    if (published == fresh)
        count_plan(0);
    return published->plan;
}

FACC_OUTLINE const facc_plan *add_plan(const facc_library *library, size_t n, unsigned kind)
{
    if (!facc_may_prepare()) {
        atomic_fetch_add(&facc_setbacks, 1);
        return NULL;
    }

    /* Another back end keeps its tables elsewhere. They are taken to be as large as the data. */
    const size_t key = facc_quick_key(n, kind), data_bytes = facc_room(n, kind & (FACC_F32 | FACC_F64));
    if (atomic_load(&plan_count) >= MOST_PLANS || !has_room(data_bytes))
        return NULL;

    facc_draft draft = {0};
    const facc_allocator memory = {resize, &draft};
    struct { entry entry; facc_plan plan; } *made = facc_take(&memory, sizeof *made);
    if (!made)
        return NULL;

    const int saved = errno;
    const facc_outcome outcome = facc_plan_init(&made->plan, library, n, kind, &memory);
    errno = saved;
    if (outcome == FACC_BUSY)
        atomic_fetch_add(&facc_setbacks, 1);

    const size_t bytes = facc_max(draft.bytes, data_bytes);
    const int may_go_better = outcome == FACC_BUSY || draft.ran_out;
    if (may_go_better || outcome == FACC_DECLINED || !has_room(bytes)) {
        facc_draft_discard(&draft);
        return may_go_better ? NULL : add_refusal(library, key);
    }

    made->entry = (entry){library, key, &made->plan, NULL};
    const entry *published = publish(&made->entry);
    if (published == &made->entry) {
        facc_draft_keep(&draft);
        count_plan(bytes);
    } else {
        facc_draft_discard(&draft);
    }
    return published->plan;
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
#if defined __ELF__ || defined __wasm__
__attribute__((weak))
#endif
const facc_plan *facc_plan_for(const facc_library *library, size_t n, unsigned kind) { return look_up(library, n, kind); }
