/* Memory for plans, verdicts and copies of tables. It lasts until the runtime is unloaded. */
#include <stdint.h>

#ifdef __GLIBC__
#include <unwind.h>
#endif

#include "memory.h"

enum { HEADER = 64, CHUNK_BYTES = 32 << 10 };

/* The start of a mapping. */
typedef struct facc_chunk {
    struct facc_chunk *older;
    size_t bytes;
    atomic_size_t used; /* by `facc_keep` */
} chunk;

/* Every chunk that is kept, and the one that `facc_keep` is filling. */
static _Atomic(chunk *) kept, filling;

/* A chunk with room for at least so many bytes after its header. */
static chunk *new_chunk(size_t room)
{
    if (room > SIZE_MAX / 2)
        return NULL;

    const size_t bytes = HEADER + room < CHUNK_BYTES ? CHUNK_BYTES : HEADER + facc_round_up(room);
    chunk *fresh = facc_map(bytes);
    if (fresh)
        fresh->bytes = bytes;
    return fresh;
}

static void unmap_chunks(chunk *newest)
{
    while (newest) {
        chunk *older = newest->older;
        facc_unmap(newest, newest->bytes);
        newest = older;
    }
}

static void keep_chunks(chunk *newest)
{
    chunk *oldest = newest;
    while (oldest->older)
        oldest = oldest->older;

    chunk *head = atomic_load(&kept);
    do
        oldest->older = head;
    while (!atomic_compare_exchange_weak(&kept, &head, newest));
}

/* The next bytes of a chunk that other threads may be filling too, or NULL if they do not fit. */
static void *carve(chunk *from, size_t bytes)
{
    size_t used = atomic_load(&from->used);
    while (bytes <= from->bytes - HEADER - used)
        if (atomic_compare_exchange_weak(&from->used, &used, used + facc_round_up(bytes)))
            return (char *)from + HEADER + used;
    return NULL;
}

void *facc_keep(size_t bytes)
{
    chunk *current = atomic_load(&filling);
    void *block = current ? carve(current, bytes) : NULL;
    if (block)
        return block;

    chunk *fresh = new_chunk(bytes);
    if (!fresh)
        return NULL;
    block = carve(fresh, bytes);
    keep_chunks(fresh);

    /* A large block leaves less room than the current chunk may have. */
    if (bytes < CHUNK_BYTES / 2)
        atomic_compare_exchange_strong(&filling, &current, fresh);
    return block;
}

static void take_back(facc_draft *draft, char *block)
{
    chunk *newest = draft->newest;
    draft->next = block;
    if (block == (char *)newest + HEADER) {
        *draft = (facc_draft){.newest = newest->older, .bytes = draft->bytes, .ran_out = draft->ran_out};
        facc_unmap(newest, newest->bytes);
    }
}

void *facc_draft_resize(void *context, void *block, size_t bytes)
{
    facc_draft *draft = context;
    if (block) {
        draft->bytes -= facc_round_up(bytes);
        take_back(draft, block);
        return NULL;
    }

    if (!draft->next || bytes > (size_t)(draft->end - draft->next)) {
        chunk *fresh = new_chunk(bytes);
        if (!fresh) {
            draft->ran_out = 1;
            return NULL;
        }
        fresh->older = draft->newest;
        draft->newest = fresh;
        draft->next = (char *)fresh + HEADER;
        draft->end = (char *)fresh + fresh->bytes;
    }

    block = draft->next;
    draft->next += facc_round_up(bytes);
    draft->bytes += facc_round_up(bytes);
    return block;
}

void facc_draft_keep(facc_draft *draft)
{
    if (draft->newest)
        keep_chunks(draft->newest);
}

void facc_draft_discard(facc_draft *draft) { unmap_chunks(draft->newest); }

static _Atomic(void (*)(void)) release_back_end;

void facc_at_unload(void (*release)(void)) { atomic_store(&release_back_end, release); }

/* A destructor runs when its library is unloaded, but also when the program ends, and then other threads may still be
   in the middle of a transform. So memory is given back only if `dlclose` is among the destructor's callers. musl and
   macOS never unload a library such as this. */
#ifdef __GLIBC__

int dlclose(void *handle) __attribute__((weak, visibility("default")));
/* A static program lacks this. Its tables for unwinding are gone by now, and the unwinder would abort. */
extern char _DYNAMIC[] __attribute__((weak));

static _Unwind_Reason_Code look_for_dlclose(struct _Unwind_Context *frame, void *is_found)
{
    if (_Unwind_GetRegionStart(frame) == (uintptr_t)dlclose)
        *(int *)is_found = 1;
    return _URC_NO_REASON;
}

/* The lowest priority, so that the library's other destructors can still run transforms. */
__attribute__((destructor(101))) static void unload(void)
{
    void (*release)(void) = atomic_load(&release_back_end);
    int is_unloading = 0;
    if (_DYNAMIC && dlclose && (atomic_load(&kept) || release))
        _Unwind_Backtrace(look_for_dlclose, &is_unloading);
    if (!is_unloading)
        return;

    facc_set_enabled(0);
    if (release)
        release();
    facc_drop_scratch();
    unmap_chunks(atomic_load(&kept));
}

#endif
