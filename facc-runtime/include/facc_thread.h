/* What the runtime keeps for each thread. Part of facc.h.

   It lies in a table, since the first use of a thread-local variable in a library that was opened with `dlopen`
   allocates. A slot is never given back: a later thread usually has the same identity, and takes it over. */

#define facc_only_thread facc2_only_thread
#define facc_threads facc2_threads
#define facc_find_thread facc2_find_thread

typedef struct {
    int held;           /* set while an original runs in place of its adapter, so that the guards inside it stand aside */
    const void *inside; /* marks the adapter whose original is running, and whose own guard stands aside */
#ifndef FACC_BARE
    int rehearsals;     /* how many have begun and not ended */
    size_t most_bytes;  /* the most scratch that a call in them has needed */
    void *scratch;      /* the block that it used last */
#endif
} facc_thread;

#ifdef FACC_BARE

extern facc_thread facc_only_thread;
FACC_INLINE facc_thread *facc_this_thread(void) { return &facc_only_thread; }

#else

/* Each has a cache line to itself. */
typedef struct {
    size_t identity;
    union { facc_thread thread; char line[64 - sizeof(size_t)]; } own;
} facc_thread_slot;

enum { FACC_THREAD_BITS = 9 };
extern facc_thread_slot facc_threads[1 << FACC_THREAD_BITS];

FACC_INLINE size_t facc_thread_hash(size_t identity) { return (size_t)(identity * 0x9E3779B97F4A7C15ull >> (64 - FACC_THREAD_BITS)); }

#if defined __linux__ && defined __LP64__ && (defined __x86_64__ || defined __aarch64__)
#define FACC_HAS_THREAD_POINTER

FACC_INLINE size_t facc_thread_pointer(void)
{
    size_t pointer;
#ifdef __x86_64__
    __asm__ volatile("mov {%%fs:0, %0|%0, fs:0}" : "=r"(pointer));
#else
    __asm__ volatile("mrs %0, tpidr_el0" : "=r"(pointer));
#endif
    return pointer;
}
#endif

facc_thread *facc_find_thread(void);

FACC_INLINE facc_thread *facc_this_thread(void)
{
#ifdef FACC_HAS_THREAD_POINTER
    const size_t identity = facc_thread_pointer();
    facc_thread_slot *slot = &facc_threads[facc_thread_hash(identity)];
    if (__builtin_expect(__atomic_load_n(&slot->identity, __ATOMIC_RELAXED) == identity, 1))
        return &slot->own.thread;
#endif
    return facc_find_thread();
}

#endif

#define facc_held (facc_this_thread()->held)
