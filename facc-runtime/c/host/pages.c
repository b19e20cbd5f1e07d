/* Asks the system for pages. */
#if !defined _DEFAULT_SOURCE && !defined _WIN32
#define _DEFAULT_SOURCE /* for MAP_ANONYMOUS under a strict standard */
#define _DARWIN_C_SOURCE
#endif

#include <errno.h>

#if defined _WIN32
#include <windows.h>
#elif defined __unix__ || defined __APPLE__
#include <sys/mman.h>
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

#elif defined __unix__ || defined __APPLE__

static void *map(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static void unmap(void *pages, size_t bytes) { munmap(pages, bytes); }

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
    void *pages = map(bytes);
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
