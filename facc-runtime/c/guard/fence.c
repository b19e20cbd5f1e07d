/* Fills a block, and checks it. `fence.h` says why. */
#include "fence.h"

/* A smaller block is filled sooner than the system is asked about it. */
enum { LEAST_WATCHED_BYTES = 512 << 10 };

FACC_INLINE uint32_t word_at(uintptr_t address, facc_filling filling)
{
    return (filling == FACC_FILL_NAN ? 0xFFFFFFFF : 0x41410000) | ((uint32_t)(address / 4) & 0xFFFF);
}

static unsigned char byte_at(const unsigned char *at, facc_filling filling)
{
    const uint32_t word = word_at((uintptr_t)at, filling);
    return ((const unsigned char *)&word)[(uintptr_t)at % 4];
}

/* Whole words whose fill goes up by the same step from each to the next, which the compiler can vectorise. */
typedef struct { uint32_t first, step; size_t count; } series;

static series series_at(const unsigned char *at, const unsigned char *end, facc_filling filling)
{
    const size_t left = (size_t)(end - at) / 4, to_wrap = 0x10000 - ((uintptr_t)at / 4 & 0xFFFF);
    return (series){word_at((uintptr_t)at, filling), filling == FACC_FILL_NUMBERS, left < to_wrap ? left : to_wrap};
}

void facc_fill(unsigned char *start, size_t bytes, facc_filling filling)
{
    unsigned char *at = start, *const end = start + bytes;
    for (; at < end && (uintptr_t)at % 4; at++)
        *at = byte_at(at, filling);

    while (end - at >= 4) {
        const series s = series_at(at, end, filling);
        uint32_t word = s.first;
        FACC_UNROLLED
        for (size_t index = 0; index < s.count; index++, word += s.step)
            memcpy(at + 4 * index, &word, 4);
        at += 4 * s.count;
    }

    for (; at < end; at++)
        *at = byte_at(at, filling);
}

int facc_is_filled(const unsigned char *start, size_t bytes, facc_filling filling)
{
    const unsigned char *at = start, *const end = start + bytes;
    uint32_t changed = 0;
    for (; at < end && (uintptr_t)at % 4; at++)
        changed |= *at ^ byte_at(at, filling);

    while (end - at >= 4) {
        const series s = series_at(at, end, filling);
        uint32_t word = s.first, found;
        FACC_UNROLLED
        for (size_t index = 0; index < s.count; index++, word += s.step) {
            memcpy(&found, at + 4 * index, 4);
            changed |= found ^ word;
        }
        at += 4 * s.count;
    }

    for (; at < end; at++)
        changed |= *at ^ byte_at(at, filling);
    return !changed;
}

static size_t page_of(const facc_fence *fence, const unsigned char *at) { return (size_t)(at - fence->first_page) / fence->page_bytes; }

int facc_fence_off(facc_fence *fence, size_t bytes, facc_draft *memory)
{
    *fence = (facc_fence){.block = facc_draft_resize(memory, NULL, bytes), .bytes = bytes};
    if (!fence->block || bytes < LEAST_WATCHED_BYTES || !(fence->page_bytes = facc_page_bytes()))
        return fence->block != NULL;

    fence->first_page = fence->block - (uintptr_t)fence->block % fence->page_bytes;
    fence->pages = page_of(fence, fence->block + bytes - 1) + 1;
    unsigned char *lists = facc_draft_resize(memory, NULL, 2 * fence->pages);
    if (!lists)
        return 0;

    /* A page that is there already, as all are in a process that locks its memory, would not show a touch. */
    facc_avoid_large_pages(fence->first_page, fence->pages * fence->page_bytes);
    if (facc_find_present(fence->first_page, fence->pages, lists)) {
        fence->is_used = lists, fence->is_present = lists + fence->pages;
        /* These two are shared with other blocks. */
        fence->is_used[0] = fence->is_used[fence->pages - 1] = 1;
    }
    return 1;
}

void facc_fence_use(facc_fence *fence, const unsigned char *start, size_t bytes)
{
    if (!fence->is_used || bytes == 0)
        return;
    const size_t first = page_of(fence, start), last = page_of(fence, start + bytes - 1);
    memset(fence->is_used + first, 1, last + 1 - first);
}

/* Moves `*start` on to the next page that is used, and returns how many bytes from there are, up to `end`. */
static size_t next_used(const facc_fence *fence, unsigned char **start, unsigned char *end)
{
    if (*start >= end)
        return 0;
    if (!fence->is_used)
        return (size_t)(end - *start);

    const size_t last = page_of(fence, end - 1);
    size_t page = page_of(fence, *start);
    while (page <= last && !fence->is_used[page])
        *start = fence->first_page + ++page * fence->page_bytes;
    if (page > last)
        return 0;

    while (page <= last && fence->is_used[page])
        page++;
    return (size_t)((page > last ? end : fence->first_page + page * fence->page_bytes) - *start);
}

void facc_fence_fill(const facc_fence *fence, unsigned char *start, unsigned char *end, facc_filling filling)
{
    for (size_t bytes; (bytes = next_used(fence, &start, end)); start += bytes)
        facc_fill(start, bytes, filling);
}

int facc_fence_stands(const facc_fence *fence, unsigned char *start, unsigned char *end, facc_filling filling)
{
    for (size_t bytes; (bytes = next_used(fence, &start, end)); start += bytes)
        if (!facc_is_filled(start, bytes, filling))
            return 0;
    return 1;
}

int facc_fence_is_untouched(const facc_fence *fence)
{
    if (!fence->is_used)
        return 1;
    if (!facc_find_present(fence->first_page, fence->pages, fence->is_present))
        return 0;

    int strays = 0;
    for (size_t page = 0; page < fence->pages; page++)
        strays |= fence->is_present[page] > fence->is_used[page];
    return !strays;
}
