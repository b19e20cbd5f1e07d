/* Asks the system for pages. */
#if !defined _DEFAULT_SOURCE && !defined _WIN32
#define _DEFAULT_SOURCE /* for MAP_ANONYMOUS under a strict standard */
#define _DARWIN_C_SOURCE
#endif

#include <errno.h>

#if defined __EMSCRIPTEN__ || defined __wasi__
#include <stdlib.h>
#elif defined _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#elif defined __unix__ || defined __APPLE__
#define HAS_MMAP
#include <sys/mman.h>
#include <unistd.h>
#else
#include <stdlib.h>
#endif

#include "memory.h"

#if defined _WIN32

static void *map(size_t bytes)
{
    const DWORD saved = GetLastError();
    void *pages = VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    SetLastError(saved);
    return pages;
}

static void unmap(void *pages, size_t bytes)
{
    (void)bytes;
    VirtualFree(pages, 0, MEM_RELEASE);
}

#elif defined HAS_MMAP

static void *map(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static void unmap(void *pages, size_t bytes) { munmap(pages, bytes); }

#elif defined __wasm__ && !defined __wasi__ && !defined __EMSCRIPTEN__

/* There may be no allocator at all. Memory can only grow, so what is given back is kept in a list. */
enum { PAGE_BYTES = 64 << 10 };

typedef struct spare { struct spare *next; size_t pages; } spare;
static _Atomic(spare *) spares;

static size_t pages_for(size_t bytes) { return (bytes + PAGE_BYTES - 1) / PAGE_BYTES; }

static void put_back(spare *block)
{
    spare *head = atomic_load(&spares);
    do
        block->next = head;
    while (!atomic_compare_exchange_weak(&spares, &head, block));
}

static void unmap(void *block, size_t bytes)
{
    ((spare *)block)->pages = pages_for(bytes);
    put_back(block);
}

/* The smallest spare block that has so many pages. The whole list is taken meanwhile, so no other thread changes it. */
static spare *take_spare(size_t pages)
{
    spare *best = NULL, *next;
    for (spare *block = atomic_exchange(&spares, NULL); block; block = next) {
        next = block->next;
        spare *unwanted = block;
        if (block->pages >= pages && (!best || block->pages < best->pages))
            unwanted = best, best = block;
        if (unwanted)
            put_back(unwanted);
    }
    return best;
}

static void *map(size_t bytes)
{
    const size_t pages = pages_for(bytes);
    spare *block = take_spare(pages);
    if (!block) {
        const size_t first = __builtin_wasm_memory_grow(0, pages);
        return first == SIZE_MAX ? NULL : (void *)(first * PAGE_BYTES);
    }
    if (block->pages > pages)
        unmap((char *)block + pages * PAGE_BYTES, (block->pages - pages) * PAGE_BYTES);
    return memset(block, 0, bytes);
}

#else /* A system without pages, such as WASI, has neither signal handlers nor fork. */

static void *map(size_t bytes)
{
    void *block = aligned_alloc(64, facc_round_up(bytes));
    return block ? memset(block, 0, bytes) : NULL;
}

static void unmap(void *block, size_t bytes)
{
    (void)bytes;
    free(block);
}

#endif

atomic_uint facc_setbacks;

void *facc_map(size_t bytes)
{
    const int saved = errno;
    void *pages = facc_may_prepare() ? map(bytes) : NULL;
    errno = saved;
    if (!pages)
        atomic_fetch_add(&facc_setbacks, 1);
    return pages;
}

void facc_unmap(void *pages, size_t bytes)
{
    const int saved = errno;
    unmap(pages, bytes);
    errno = saved;
}

#if defined __linux__ && defined MADV_HUGEPAGE

enum { LARGE_PAGE = 2 << 20 };

static void advise(uintptr_t start, size_t bytes, int advice)
{
    const int saved = errno;
    madvise((void *)start, bytes, advice);
    errno = saved;
}

void facc_prefer_large_pages(void *start, size_t bytes)
{
    const uintptr_t first = ((uintptr_t)start + LARGE_PAGE - 1) / LARGE_PAGE, end = ((uintptr_t)start + bytes) / LARGE_PAGE;
    if (first < end)
        advise(first * LARGE_PAGE, (end - first) * LARGE_PAGE, MADV_HUGEPAGE);
}

void facc_avoid_large_pages(void *pages, size_t bytes) { advise((uintptr_t)pages, bytes, MADV_NOHUGEPAGE); }

size_t facc_page_bytes(void) { return (size_t)sysconf(_SC_PAGESIZE); }

int facc_find_present(void *pages, size_t count, unsigned char *is_present)
{
    const int saved = errno, failed = mincore(pages, count * facc_page_bytes(), is_present);
    errno = saved;
    for (size_t page = 0; !failed && page < count; page++)
        is_present[page] &= 1;
    return !failed;
}

#else

void facc_prefer_large_pages(void *start, size_t bytes) { (void)start, (void)bytes; }
void facc_avoid_large_pages(void *pages, size_t bytes) { (void)pages, (void)bytes; }
size_t facc_page_bytes(void) { return 0; }
int facc_find_present(void *pages, size_t count, unsigned char *is_present) { return (void)pages, (void)count, (void)is_present, 0; }

#endif
