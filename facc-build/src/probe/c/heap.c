/* The library's allocator: it keeps a list of blocks, fills new ones with NaN, and caps their sum. */
#include "probe.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 128 << 20, OVERHEAD = 128 };

typedef struct { unsigned char *start; size_t bytes, visit; } block;
static block *blocks;
static size_t count, room, total;

static block *find(const void *start)
{
    for (size_t i = count; start && i--;)
        if (blocks[i].start == start)
            return blocks + i;
    return NULL;
}

size_t block_bytes(const void *start)
{
    block *found = find(start);
    return found ? found->bytes : 0;
}

void follow_pointers(const void *start, size_t bytes, unsigned char behind[WORDS][BEHIND])
{
    memset(behind, 0xFF, WORDS * BEHIND);
    for (size_t word = 0; word < WORDS && (word + 1) * sizeof(void *) <= bytes; word++)
        for (size_t i = 0; i < count; i++) {
            size_t offset = ((const uintptr_t *)start)[word] - (uintptr_t)blocks[i].start, left = blocks[i].bytes - offset;
            if (offset < blocks[i].bytes)
                memcpy(behind[word], blocks[i].start + offset, left < BEHIND ? left : BEHIND);
        }
}

void *__wrap_memalign(size_t alignment, size_t bytes)
{
    void *start;
    if (bytes > MOST_BYTES || (total += bytes + OVERHEAD) > MOST_BYTES)
        give_up(END_EATS_MEMORY);
    if (count == room && !(blocks = realloc(blocks, (room = 2 * room + 64) * sizeof *blocks)))
        give_up(END_EATS_MEMORY);
    if (posix_memalign(&start, alignment < 16 ? 16 : alignment, bytes))
        give_up(END_EATS_MEMORY);
    blocks[count++] = (block){start, bytes, 0};
    return memset(start, 0xFF, bytes);
}

void __wrap_free(void *start)
{
    block *found = find(start);
    if (found) {
        total -= found->bytes + OVERHEAD;
        memmove(found, found + 1, (blocks + --count - found) * sizeof *found);
    }
    free(start);
}

void *__wrap_malloc(size_t bytes) { return __wrap_memalign(16, bytes); }
void *__wrap_aligned_alloc(size_t alignment, size_t bytes) { return __wrap_memalign(alignment, bytes); }
void *__wrap_facc1_allocate(size_t bytes) { return __wrap_malloc(bytes); }
void __wrap_facc1_release(void *start) { __wrap_free(start); }

int __wrap_posix_memalign(void **start, size_t alignment, size_t bytes)
{
    *start = __wrap_memalign(alignment, bytes);
    return 0;
}

void *__wrap_calloc(size_t items, size_t bytes)
{
    if (bytes && items > MOST_BYTES / bytes)
        give_up(END_EATS_MEMORY);
    return memset(__wrap_malloc(items * bytes), 0, items * bytes);
}

void *__wrap_realloc(void *old, size_t bytes)
{
    size_t kept = block_bytes(old);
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
        for (size_t i = 0; value && i < count; i++)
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

uint64_t state_digest(const char *library)
{
    walk w = {library, 0, 0, calloc(count + 1, sizeof(size_t))};
    for (size_t i = 0; i < count; i++)
        blocks[i].visit = 0;
    dl_iterate_phdr(scan_segments, &w);
    for (size_t i = 0; i < w.visits; i++)
        scan(&w, blocks[w.queue[i]].start, blocks[w.queue[i]].bytes);
    free(w.queue);
    return w.hash;
}
