/* Working memory, from a pool of blocks that any thread may take. A thread goes back to the block that it used last, so
   threads that run together soon stop meeting. The pool grows only when no idle block will do. */
#include "memory.h"

enum { GRAIN = 32 << 10, SMALLEST_PAGE = 4096 };

/* A rehearsal leaves blocks for so many calls at once: as many as fit in the bytes, within these bounds. */
enum { RESERVE_BYTES = 8 << 20, LEAST_RESERVED = 2, MOST_RESERVED = 16 };

/* Signal handlers that interrupt a call need blocks too, and one that jumps out of it leaves its block taken. */
enum { MOST_TAKEN_BY_A_THREAD = 8 };

typedef struct block {
    atomic_int is_taken;
    atomic_size_t bytes;          /* never falls */
    _Atomic(facc_thread *) owner; /* the thread that looked for it last */
    char *pages;
    struct block *next;
} block;

static _Atomic(block *) blocks;

FACC_INLINE size_t size_of(block *b) { return atomic_load_explicit(&b->bytes, memory_order_relaxed); }
FACC_INLINE int take(block *b) { return !atomic_exchange_explicit(&b->is_taken, 1, memory_order_acquire); }
FACC_INLINE void give_back(block *b) { atomic_store_explicit(&b->is_taken, 0, memory_order_release); }

/* Takes an idle block with at least `least` bytes, and fewer than `limit`. */
static block *take_idle(size_t least, size_t limit)
{
    for (block *b = atomic_load(&blocks); b; b = b->next)
        if (size_of(b) >= least && size_of(b) < limit && !atomic_load(&b->is_taken) && take(b))
            return b;
    return NULL;
}

static int count_taken(const facc_thread *thread)
{
    int count = 0;
    for (block *b = atomic_load(&blocks); b; b = b->next)
        count += atomic_load(&b->owner) == thread && atomic_load(&b->is_taken);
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
    facc_prefer_large_pages(pages, bytes);
    *(atomic_int **)pages = &b->is_taken;
    b->pages = pages;
    atomic_store(&b->bytes, bytes);
    if (old_pages)
        facc_unmap(old_pages, old_bytes);
    return 1;
}

/* Takes a block that is too small, or a new one, and gives it so many bytes. */
static block *take_grown(size_t bytes)
{
    block *b = take_idle(0, bytes);
    if (!b)
        b = add_block();
    if (b && size_of(b) < bytes && !grow(b, bytes)) {
        give_back(b);
        return NULL;
    }
    return b;
}

FACC_OUTLINE char *claim_another(facc_thread *thread, size_t bytes)
{
    block *b = take_idle(bytes, SIZE_MAX);
    if (!b && facc_may_prepare() && count_taken(thread) < MOST_TAKEN_BY_A_THREAD)
        b = take_grown(bytes);
    if (!b)
        return NULL;

    atomic_store(&b->owner, thread);
    if (thread->rehearsals)
        thread->most_bytes = facc_max(thread->most_bytes, bytes);
    else
        thread->scratch = b;
    return b->pages + 64;
}

char *facc_claim(size_t bytes)
{
    facc_thread *thread = facc_this_thread();
    block *b = thread->scratch;
    if (FACC_LIKELY(b && size_of(b) >= bytes && take(b)))
        return b->pages + 64;
    return claim_another(thread, bytes);
}

/* The system gives a page only when it is first written. The block must be taken, and is given back. */
static void touch(block *b, size_t bytes)
{
    for (size_t at = 64; at < bytes; at += SMALLEST_PAGE)
        ((volatile char *)b->pages)[at] = 0;
    b->pages[bytes - 1] = 0;
    give_back(b);
}

int facc_reserve_scratch(size_t bytes)
{
    /* A call that ran on the stack needs a small block when its samples are silent. */
    bytes = facc_max(bytes, GRAIN);
    const size_t fitting = facc_max(RESERVE_BYTES / bytes, LEAST_RESERVED);
    const size_t wanted = fitting < MOST_RESERVED ? fitting : MOST_RESERVED;

    size_t count = 0;
    for (block *b = atomic_load(&blocks); b; b = b->next) {
        if (size_of(b) < bytes)
            continue;
        count++;
        if (take(b))
            touch(b, bytes);
    }

    for (; count < wanted; count++) {
        block *b = take_grown(bytes);
        if (!b)
            return 0;
        touch(b, bytes);
    }
    return 1;
}

void facc_drop_scratch(void)
{
    for (block *b = atomic_load(&blocks); b; b = b->next)
        if (b->pages)
            facc_unmap(b->pages, size_of(b));
}
