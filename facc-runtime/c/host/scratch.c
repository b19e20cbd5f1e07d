/* Working memory, from a pool of blocks. A thread goes back to the block that it used last, so threads do not meet.
   Nothing happens when a thread ends: its block is then idle, and another thread takes it over. */
#include "memory.h"

/* While the pool is smaller than POOL_BYTES, each thread gets a block to itself. Beyond that, idle blocks are used first. */
enum { POOL_BYTES = 8 << 20, GRAIN = 32 << 10 };

/* Signal handlers that interrupt a call need blocks too, and one that jumps out of it leaves its block taken. */
enum { MOST_TAKEN_BY_A_THREAD = 8 };

typedef struct block {
    atomic_int is_taken;
    atomic_size_t bytes;   /* never falls */
    _Atomic(void *) owner; /* the address of `last_used` in a thread, which a later thread often has too */
    char *pages;
    struct block *next;
} block;

static _Atomic(block *) blocks;
static atomic_size_t pool_bytes;
static FACC_THREAD_LOCAL block *last_used;

FACC_INLINE size_t size_of(block *b) { return atomic_load_explicit(&b->bytes, memory_order_relaxed); }
FACC_INLINE void *owner_of(block *b) { return atomic_load_explicit(&b->owner, memory_order_relaxed); }
FACC_INLINE int take(block *b) { return !atomic_exchange_explicit(&b->is_taken, 1, memory_order_acquire); }

/* Takes an idle block of at least so many bytes. With a null `owner` it may be any thread's. */
static block *take_idle(size_t bytes, const void *owner)
{
    for (block *b = atomic_load(&blocks); b; b = b->next)
        if (size_of(b) >= bytes && (!owner || owner_of(b) == owner) && take(b))
            return b;
    return NULL;
}

static int count_taken(const void *owner)
{
    int count = 0;
    for (block *b = atomic_load(&blocks); b; b = b->next)
        count += owner_of(b) == owner && atomic_load(&b->is_taken);
    return count;
}

/* Adds a block that is taken, and has no pages yet. */
static block *add_block(void)
{
    block *fresh = facc_keep(sizeof *fresh);
    if (!fresh)
        return NULL;

    take(fresh);
    block *head = atomic_load(&blocks);
    do
        fresh->next = head;
    while (!atomic_compare_exchange_weak(&blocks, &head, fresh));
    return fresh;
}

static int grow(block *b, size_t bytes)
{
    bytes = (bytes + GRAIN - 1) / GRAIN * GRAIN;
    char *pages = facc_map(bytes);
    if (!pages)
        return 0;

    char *const old_pages = b->pages;
    const size_t old_bytes = size_of(b);
    *(atomic_int **)pages = &b->is_taken;
    b->pages = pages;
    atomic_store(&b->bytes, bytes);
    atomic_fetch_add(&pool_bytes, bytes - old_bytes);
    if (old_pages)
        facc_unmap(old_pages, old_bytes);
    return 1;
}

static block *choose_block(size_t bytes, const void *thread)
{
    block *found = take_idle(bytes, thread);
    if (found || count_taken(thread) >= MOST_TAKEN_BY_A_THREAD)
        return found;

    const int is_full = atomic_load(&pool_bytes) + bytes > POOL_BYTES;
    if (is_full)
        found = take_idle(bytes, NULL);
    if (!found)
        found = take_idle(0, thread);
    if (!found && is_full)
        found = take_idle(0, NULL);
    return found ? found : add_block();
}

FACC_OUTLINE char *claim_another(size_t bytes)
{
    block *b = choose_block(bytes, &last_used);
    if (!b)
        return NULL;

    atomic_store(&b->owner, &last_used);
    if (size_of(b) < bytes && !grow(b, bytes)) {
        atomic_store(&b->is_taken, 0);
        return NULL;
    }
    last_used = b;
    return b->pages + 64;
}

char *facc_claim(size_t bytes)
{
    block *b = last_used;
    if (FACC_LIKELY(b && size_of(b) >= bytes && take(b)))
        return b->pages + 64;
    return claim_another(bytes);
}

void facc_drop_scratch(void)
{
    for (block *b = atomic_load(&blocks); b; b = b->next)
        if (b->pages)
            facc_unmap(b->pages, size_of(b));
}
