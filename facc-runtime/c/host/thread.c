/* Finds the calling thread's state. */
#include "../internal.h"

#ifdef FACC_BARE

facc_thread facc_only_thread;

#else

/* A 32-bit system is usually a board, which has no memory to spare for the table. */
#ifdef __LP64__
_Alignas(64) facc_thread_slot facc_threads[1 << FACC_THREAD_BITS];
#endif

/* For a thread that finds no slot, and on systems where such a variable never allocates. */
static FACC_THREAD_LOCAL facc_thread own;

/* ThreadSanitizer would not see that a thread which takes a slot over comes after the one that had it. */
#if defined FACC_NO_SHORT_WAY || !defined __LP64__ || !(defined __unix__ || defined __APPLE__)

facc_thread *facc_find_thread(void) { return &own; }

#else

#ifdef FACC_HAS_THREAD_POINTER
static size_t identify(void) { return facc_thread_pointer(); }
#else
#include <pthread.h>
static size_t identify(void) { return (size_t)pthread_self(); }
#endif

enum { SLOTS = 1 << FACC_THREAD_BITS, MOST_TRIES = 32 };

FACC_OUTLINE facc_thread *without_slot(void) { return &own; }

facc_thread *facc_find_thread(void)
{
    const size_t identity = identify();
    for (size_t tries = 0; tries < MOST_TRIES; tries++) {
        facc_thread_slot *slot = &facc_threads[(facc_thread_hash(identity) + tries) % SLOTS];
        atomic_size_t *owner = (atomic_size_t *)&slot->identity;
        size_t found = atomic_load_explicit(owner, memory_order_relaxed);
        if (found == 0 && atomic_compare_exchange_strong(owner, &found, identity))
            return &slot->own.thread;
        if (found == identity)
            return &slot->own.thread;
    }
    return without_slot();
}

#endif
#endif
