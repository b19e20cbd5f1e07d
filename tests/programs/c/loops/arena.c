#include "arena.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SLOTS = 24, SLOT_BYTES = 1 << 25 };

/* A range of addresses for one array and those that overlap it. Only the pages from `low` to `high` can be read. */
static struct slot {
    enum kind kind;
    int is_shared;
    char *array;
    long count;
    char *low, *high;
    char *saved;
} slots[SLOTS];

static int used;
static char *base;

static void open_pages(const struct slot *slot, char *from, char *to)
{
    if (mprotect(from, (size_t)(to - from), PROT_READ | PROT_WRITE) != 0)
        abort();
    fill(slot->kind, from, (size_t)(to - from));
}

static void expose(struct slot *slot, char *from, char *to)
{
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    char *low = (char *)((uintptr_t)from / page * page);
    char *high = (char *)(((uintptr_t)to + page - 1) / page * page);
    if (low < slot->low) {
        open_pages(slot, low, slot->low);
        slot->low = low;
    }
    if (high > slot->high) {
        open_pages(slot, slot->high, high);
        slot->high = high;
    }
}

void arena_clear(void)
{
    if (!base)
        base = mmap(NULL, (size_t)SLOTS * SLOT_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED || mprotect(base, (size_t)SLOTS * SLOT_BYTES, PROT_NONE) != 0)
        abort();
    used = 0;
}

char *arena_place(enum kind kind, size_t bytes, long count, int is_shared)
{
    if (used == SLOTS)
        abort();

    struct slot *slot = &slots[used];
    char *middle = base + (size_t)used++ * SLOT_BYTES + SLOT_BYTES / 2;
    const long start = percent(60) ? -count : percent(50) ? 0 : between(1, 70);
    slot->kind = kind;
    slot->is_shared = is_shared;
    slot->array = middle + start * (long)bytes;
    slot->count = count;
    slot->low = slot->high = middle;
    expose(slot, slot->array, slot->array + (size_t)count * bytes);
    return slot->array;
}

char *arena_overlap(enum kind kind, size_t bytes, long count)
{
    struct slot *partners[SLOTS];
    int found = 0;
    for (int index = 0; index < used; index++)
        if (slots[index].kind == kind && slots[index].is_shared)
            partners[found++] = &slots[index];
    if (found == 0)
        return NULL;

    struct slot *slot = partners[between(0, found - 1)];
    const long near = between(-9, 9), anywhere = between(-count, slot->count);
    const long offsets[] = {0, 0, 1, -1, near, anywhere, anywhere, slot->count, slot->count - 1, -count, 1 - count};
    char *array = slot->array + offsets[between(0, sizeof offsets / sizeof *offsets - 1)] * (long)bytes;
    expose(slot, array, array + (size_t)count * bytes);
    return array;
}

void arena_save(void)
{
    for (int index = 0; index < used; index++) {
        struct slot *slot = &slots[index];
        const size_t bytes = (size_t)(slot->high - slot->low);
        slot->saved = realloc(slot->saved, bytes + 1);
        if (!slot->saved)
            abort();
        memcpy(slot->saved, slot->low, bytes);
    }
}

static double number_at(enum kind kind, const char *address)
{
    switch (kind) {
    case FLOAT: return *(const float *)address;
    case DOUBLE: return *(const double *)address;
    case BITS16: return *(const int16_t *)address;
    case BITS32: return *(const int32_t *)address;
    case BITS64: return (double)*(const int64_t *)address;
    default: return *(const int8_t *)address;
    }
}

int arena_differs(double tolerance, char *message, size_t room)
{
    static const long BYTES[] = {[OTHER] = 1, [FLOAT] = 4, [DOUBLE] = 8, [BITS8] = 1, [BITS16] = 2, [BITS32] = 4, [BITS64] = 8};
    for (int index = 0; index < used; index++) {
        const struct slot *slot = &slots[index];
        const long bytes = BYTES[slot->kind], length = slot->high - slot->low;
        if (memcmp(slot->saved, slot->low, (size_t)length) == 0)
            continue;

        for (long at = 0; at < length; at += bytes) {
            const double expected = number_at(slot->kind, slot->saved + at), found = number_at(slot->kind, slot->low + at);
            if (memcmp(slot->saved + at, slot->low + at, (size_t)bytes) == 0 || (isnan(expected) && isnan(found)))
                continue;
            if ((slot->kind == FLOAT || slot->kind == DOUBLE) && fabs(found - expected) < tolerance * (1 + fabs(expected)))
                continue;
            snprintf(message, room, "element %ld of array %d is %.17g, not %.17g", (long)(slot->low + at - slot->array) / bytes,
                     index, found, expected);
            return 1;
        }
    }
    return 0;
}
