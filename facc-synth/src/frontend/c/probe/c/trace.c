/* Records what a call of a traced library does to memory that was there before it. `probe/trace.rs` reads the result. */
#include "probe.h"

#include <string.h>

enum { PAGE = 4096, BUCKETS = 4096, MOST_IGNORED = 64, LARGEST_VARIABLE = 4 << 20 };
/* A byte's flags. The first three last from call to call. */
enum { SET = 1, SET_AS_POINTER = 2, SET_AS_ANY = 4, LASTING = 7 };
enum { READ = 8, AS_INTEGER = 16, AS_POINTER = 32, WRITTEN = 64, PUNNED = 128 };
/* What a run says beside those flags. */
enum { CHANGED = 256, JOINS = 512, TO_SAMPLES = 1024 };

typedef struct page {
    uintptr_t number;
    struct page *next, *older;
    unsigned char flags[PAGE], before[PAGE];
    uint32_t when[PAGE / 4];
} page;

static page *buckets[BUCKETS], *newest, *recent;
static struct { uintptr_t start; size_t bytes; } ignored[MOST_IGNORED];
static int ignored_count, is_wanted;
static uint32_t clock_now;
uintptr_t stack_top;

static inline page *page_of(uintptr_t address, int make)
{
    if (recent && recent->number == address / PAGE)
        return recent;
    page **bucket = &buckets[address / PAGE % BUCKETS], *found = *bucket;
    while (found && found->number != address / PAGE)
        found = found->next;
    if (!found && make) {
        found = allocate_zeros(sizeof *found);
        found->number = address / PAGE, found->next = *bucket, found->older = newest;
        *bucket = newest = found;
    }
    return found ? recent = found : NULL;
}

static int is_ignored(uintptr_t address)
{
    for (int i = 0; i < ignored_count; i++)
        if (address - ignored[i].start < ignored[i].bytes)
            return 1;
    return 0;
}

void trace_begin(int wanted)
{
    ignored_count = 0, clock_now = 0, is_wanted = wanted;
    for (page *p = newest; p && wanted; p = p->older)
        for (int i = 0; i < PAGE; i += 8)
            *(uint64_t *)(p->flags + i) &= LASTING * 0x0101010101010101u;
}

void trace_ignore(const void *start, size_t bytes)
{
    if (ignored_count < MOST_IGNORED)
        ignored[ignored_count].start = (uintptr_t)start, ignored[ignored_count++].bytes = bytes;
}

/* For bytes that lie in one page. */
static void note(page *p, size_t at, size_t bytes, int kind, const volatile unsigned char *memory)
{
    const int stored = WRITTEN | SET | (kind == STORE_POINTER ? SET_AS_POINTER : kind == STORE_ANY ? SET_AS_ANY : 0);
    const int loaded = READ | (kind == LOAD_INTEGER ? AS_INTEGER : kind == LOAD_POINTER ? AS_POINTER : 0);
    for (size_t i = 0; i < bytes; i++, at++) {
        unsigned char *flags = &p->flags[at];
        if (!(*flags & ~LASTING))
            p->when[at / 4] = clock_now++;
        if (kind == FORGET) {
            *flags = 0;
        } else if (kind >= STORE_INTEGER) {
            if (!(*flags & WRITTEN))
                p->before[at] = memory[i];
            *flags = (*flags & ~LASTING) | stored;
        } else if (*flags & WRITTEN) {
            *flags |= kind == LOAD_INTEGER && *flags & SET_AS_ANY ? PUNNED : 0;
        } else if (kind != LOAD_ANY || *flags & SET || memory[i] != 0xFF) {
            /* A copy takes padding along, which is still as `malloc` has filled it. */
            *flags |= loaded;
        }
    }
}

void facc_probe_trace(uintptr_t address, size_t bytes, int kind)
{
    const uintptr_t stack = (uintptr_t)__builtin_frame_address(0);
    if (kind == VARIABLE) {
        add_block((void *)address, bytes, 1);
        kind = STORE_INTEGER, bytes = bytes < LARGEST_VARIABLE ? bytes : LARGEST_VARIABLE;
    }
    if (kind == FORGET ? !newest : (kind < STORE_INTEGER && !is_wanted) || (address >= stack && address < stack_top) || is_ignored(address))
        return;
    for (size_t part; bytes; address += part, bytes -= part) {
        part = PAGE - address % PAGE < bytes ? PAGE - address % PAGE : bytes;
        page *p = page_of(address, kind != FORGET);
        if (p)
            note(p, address % PAGE, part, kind, (unsigned char *)address);
    }
}

static int flags_at(uintptr_t address)
{
    page *p = page_of(address, 0);
    return p ? p->flags[address % PAGE] : 0;
}

/* A pointer that was read, as such or among other bytes, and that is not null. */
static uintptr_t pointer_at(uintptr_t address, uintptr_t end)
{
    uintptr_t value;
    if (address % sizeof value || end - address < sizeof value || !(flags_at(address) & flags_at(address + sizeof value - 1) & READ))
        return 0;
    __builtin_memcpy(&value, (void *)address, sizeof value);
    int is_typed = flags_at(address) & flags_at(address + sizeof value - 1) & (AS_POINTER | SET_AS_POINTER);
    /* Only a wide address is unlike any float. */
    return is_typed || ((uint64_t)value >> 32 && (uint64_t)value >> 48 == 0 && (block_at(value) || image_bytes(value))) ? value : 0;
}

/* A table that is read with a stride has thousands of runs, so they are told many at a time. */
static uint64_t untold[128][8];
static size_t untold_count;

static void tell_untold(void)
{
    tell(untold, untold_count * sizeof *untold);
    untold_count = 0;
}

/* Each run is its block, address, length, flags, time and first word, for a pointer the block that it points into,
   and the length and kind of its own block. */
static void tell_runs(const block *b)
{
    const uintptr_t end = (uintptr_t)b->start + b->bytes;
    int joins = 0;
    for (uintptr_t at = (uintptr_t)b->start; at < end;) {
        const int flags = flags_at(at), kind = flags & (READ | AS_INTEGER | WRITTEN);
        if (!kind) {
            joins &= (flags & (SET | SET_AS_POINTER)) == SET;
            at = page_of(at, 0) ? at + 1 : (at | (PAGE - 1)) + 1;
            continue;
        }
        const uintptr_t start = at, pointer = pointer_at(at, end);
        uint64_t said = (uint64_t)kind | (joins ? JOINS : 0), when = UINT32_MAX, first = 0;
        for (; pointer ? at < start + sizeof pointer
                       : at < end && (flags_at(at) & (READ | AS_INTEGER | WRITTEN)) == kind && !pointer_at(at, end);
             at++) {
            const page *p = page_of(at, 1);
            const unsigned char now = *(volatile unsigned char *)at;
            said |= p->flags[at % PAGE] & (PUNNED | WRITTEN);
            said |= p->flags[at % PAGE] & WRITTEN && p->before[at % PAGE] != now ? CHANGED : 0;
            said |= !pointer && p->flags[at % PAGE] & AS_POINTER ? AS_INTEGER : 0;
            when = p->when[at % PAGE / 4] < when ? p->when[at % PAGE / 4] : when;
            first |= at - start < 8 ? (uint64_t)now << 8 * (at - start) : 0;
        }
        const block *target = pointer ? block_at(pointer) : NULL;
        said |= pointer ? AS_POINTER | (is_ignored(pointer) ? TO_SAMPLES : 0) : 0;
        uint64_t run[] = {(uintptr_t)b->start, start, at - start, said, when, first, target ? (uintptr_t)target->start : 0,
                          (uint64_t)b->bytes << 1 | (uint64_t)b->is_variable};
        memcpy(untold[untold_count++], run, sizeof run);
        if (untold_count == sizeof untold / sizeof *untold)
            tell_untold();
        joins = 1;
    }
}

void tell_trace(void)
{
    for (size_t i = 0; i < block_count; i++)
        if (blocks[i].born != call_number)
            tell_runs(blocks + i);
    tell_untold();
    tell((uint64_t[8]){0}, sizeof(uint64_t[8]));
}
