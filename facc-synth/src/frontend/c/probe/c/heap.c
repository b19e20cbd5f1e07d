/* The library's allocator: it keeps a list of blocks, fills new ones with NaN, and caps their sum. */
#include "probe.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 128 << 20, OVERHEAD = 128 };

block *blocks;
size_t block_count, call_number;
static size_t room, total;

static block *find(const void *start)
{
    for (size_t i = block_count; start && i--;)
        if (blocks[i].start == start)
            return blocks + i;
    return NULL;
}

block *block_at(uintptr_t address)
{
    block *ended = NULL;
    for (block *b = blocks + block_count; b-- > blocks;)
        if (address - (uintptr_t)b->start < b->bytes)
            return b;
        else if (address == (uintptr_t)b->start + b->bytes)
            ended = b;
    return ended;
}

void add_block(void *start, size_t bytes, int is_variable)
{
    if (block_count == room && !(blocks = realloc(blocks, (room = 2 * room + 64) * sizeof *blocks)))
        give_up(END_EATS_MEMORY);
    blocks[block_count++] = (block){start, bytes, 0, call_number, is_variable};
}

void *__wrap_memalign(size_t alignment, size_t bytes)
{
    void *start;
    if (bytes > MOST_BYTES || (total += bytes + OVERHEAD) > MOST_BYTES)
        give_up(END_EATS_MEMORY);
    if (posix_memalign(&start, alignment < 16 ? 16 : alignment, bytes))
        give_up(END_EATS_MEMORY);
    add_block(start, bytes, 0);
    facc_probe_trace((uintptr_t)start, bytes, FORGET);
    return memset(start, 0xFF, bytes);
}

void __wrap_free(void *start)
{
    block *found = find(start);
    if (found) {
        total -= found->bytes + OVERHEAD;
        memmove(found, found + 1, (blocks + --block_count - found) * sizeof *found);
    }
    free(start);
}

void *__wrap_malloc(size_t bytes) { return __wrap_memalign(16, bytes); }
void *__wrap_aligned_alloc(size_t alignment, size_t bytes) { return __wrap_memalign(alignment, bytes); }
void *__wrap_facc2_allocate(size_t bytes) { return __wrap_malloc(bytes); }
void __wrap_facc2_release(void *start) { __wrap_free(start); }

/* `new` and `delete`, of one object and of arrays. */
static void *new_aligned(size_t bytes, size_t alignment) { return __wrap_memalign(alignment, bytes); }

/* The arguments that an alias lacks are ignored. `size` is how a mangled name spells a size_t. */
#define NEW(name, size) \
    void *__wrap_##name##size(size_t) __attribute__((alias("__wrap_malloc"))); \
    void *__wrap_##name##size##RKSt9nothrow_t(size_t) __attribute__((alias("__wrap_malloc"))); \
    void *__wrap_##name##size##St11align_val_t(size_t, size_t) __attribute__((alias("new_aligned"))); \
    void *__wrap_##name##size##St11align_val_tRKSt9nothrow_t(size_t, size_t) __attribute__((alias("new_aligned")));
#define DELETE(name) \
    void __wrap_##name(void *) __attribute__((alias("__wrap_free"))); \
    void __wrap_##name##RKSt9nothrow_t(void *) __attribute__((alias("__wrap_free"))); \
    void __wrap_##name##St11align_val_t(void *) __attribute__((alias("__wrap_free"))); \
    void __wrap_##name##St11align_val_tRKSt9nothrow_t(void *) __attribute__((alias("__wrap_free")));
NEW(_Znw, m) NEW(_Zna, m) NEW(_Znw, j) NEW(_Zna, j)
DELETE(_ZdlPv) DELETE(_ZdaPv) DELETE(_ZdlPvm) DELETE(_ZdaPvm) DELETE(_ZdlPvj) DELETE(_ZdaPvj)

int __wrap_facc2_trial_adopt(void *to, void *start, size_t bytes)
{
    int fits = find(start) && find(start)->bytes >= bytes;
    if (fits)
        memcpy(to, start, bytes);
    __wrap_free(start);
    return fits;
}

int __wrap_posix_memalign(void **start, size_t alignment, size_t bytes)
{
    *start = __wrap_memalign(alignment, bytes);
    return 0;
}

void *__wrap_calloc(size_t items, size_t bytes)
{
    if (bytes && items > MOST_BYTES / bytes)
        give_up(END_EATS_MEMORY);
    void *start = memset(__wrap_malloc(items * bytes), 0, items * bytes);
    if (blocks[0].is_variable)
        facc_probe_trace((uintptr_t)start, items * bytes, STORE_INTEGER);
    return start;
}

void *__wrap_realloc(void *old, size_t bytes)
{
    size_t kept = find(old) ? find(old)->bytes : 0;
    void *start = __wrap_malloc(bytes);
    if (kept)
        memcpy(start, old, kept < bytes ? kept : bytes);
    __wrap_free(old);
    return start;
}

typedef struct { const char *library; uint64_t hash; size_t visits, *queue; } walk;

static void mix(walk *w, uint64_t value) { w->hash = (w->hash ^ w->hash >> 29 ^ value) * 0x9E3779B97F4A7C15u; }

/* Reads through volatile, since a call of memcpy would have the sanitizer object to its own red zones. */
static void scan(walk *w, const volatile unsigned char *at, size_t bytes)
{
    for (const volatile unsigned char *end = at + bytes; at < end;) {
        if ((uintptr_t)at % sizeof(uintptr_t) || (size_t)(end - at) < sizeof(uintptr_t)) {
            mix(w, *at++);
            continue;
        }
        uintptr_t value = *(const volatile uintptr_t *)at;
        at += sizeof value;
        for (size_t i = 0; value && i < block_count; i++)
            if (value - (uintptr_t)blocks[i].start <= blocks[i].bytes) {
                if (!blocks[i].visit)
                    w->queue[w->visits] = i, blocks[i].visit = ++w->visits;
                mix(w, blocks[i].visit);
                value -= (uintptr_t)blocks[i].start;
                break;
            }
        mix(w, value);
    }
}

static int scan_segments(struct dl_phdr_info *info, size_t size, void *data)
{
    walk *w = data;
    (void)size;
    for (int i = 0; !strcmp(info->dlpi_name, w->library) && i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = info->dlpi_phdr + i;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            scan(w, (unsigned char *)(info->dlpi_addr + segment->p_vaddr), segment->p_memsz);
        if (segment->p_type == PT_TLS && info->dlpi_tls_data)
            scan(w, info->dlpi_tls_data, segment->p_memsz);
    }
    return 0;
}

typedef struct { const char *library; uintptr_t address; size_t bytes; } query;

static int find_segment(struct dl_phdr_info *info, size_t size, void *data)
{
    query *q = data;
    (void)size;
    for (int i = 0; !strcmp(info->dlpi_name, q->library) && i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = info->dlpi_phdr + i;
        uintptr_t start = segment->p_type == PT_TLS ? (uintptr_t)info->dlpi_tls_data : info->dlpi_addr + segment->p_vaddr;
        if ((segment->p_type == PT_LOAD || segment->p_type == PT_TLS) && start && q->address - start < segment->p_memsz)
            q->bytes = start + segment->p_memsz - q->address;
    }
    return 0;
}

size_t image_bytes(const char *library, uintptr_t address)
{
    query q = {library, address, 0};
    dl_iterate_phdr(find_segment, &q);
    return q.bytes;
}

uint64_t state_digest(const char *library)
{
    walk w = {library, 0, 0, calloc(block_count + 1, sizeof(size_t))};
    for (size_t i = 0; i < block_count; i++)
        blocks[i].visit = 0;
    dl_iterate_phdr(scan_segments, &w);
    for (size_t i = 0; i < w.visits; i++)
        scan(&w, blocks[w.queue[i]].start, blocks[w.queue[i]].bytes);
    free(w.queue);
    return w.hash;
}
