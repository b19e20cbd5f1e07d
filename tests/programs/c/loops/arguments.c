#include "arguments.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "arena.h"

static uint64_t state;
static char drawn[400];

/* What a trial is like. Most are odd in one way at most, so that their calls get past the guard. */
static enum { NOISE, SPARSE, NEGATIVE_ZEROS, SPECIAL, WIDE, EXTREME, TAME } numbers;
static int has_odd_sizes, has_odd_pitches, has_overlaps, is_large;

static uint64_t random_bits(void)
{
    uint64_t bits = state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

long between(long low, long high) { return high <= low ? low : low + (long)(random_bits() % (uint64_t)(high - low + 1)); }
int percent(int chance) { return between(1, 100) <= chance; }

void arguments_start(uint64_t seed, int is_tame)
{
    state = seed;
    drawn[0] = 0;
    numbers = is_tame ? TAME : percent(45) ? NOISE : between(SPARSE, EXTREME);
    has_odd_sizes = percent(20);
    has_odd_pitches = percent(20);
    has_overlaps = !is_tame && percent(35);
    is_large = percent(4);
    arena_clear();
}

const char *arguments_drawn(void) { return drawn; }

static double note(const char *what, double value)
{
    const size_t length = strlen(drawn);
    snprintf(drawn + length, sizeof drawn - length, "%s%s %g", length ? ", " : "", what, value);
    return value;
}

static double some_real(double largest, double least)
{
    const double noise = (double)(int64_t)random_bits() * 0x1p-63;
    const double specials[] = {INFINITY, -INFINITY, NAN, -0.0, 0.0, largest, -largest, least};
    switch (numbers) {
    case SPARSE: return percent(50) ? noise : percent(50) ? 0.0 : -0.0;
    case NEGATIVE_ZEROS: return percent(50) ? -0.0 : percent(4) ? 0.0 : fabs(noise);
    case SPECIAL: return between(0, 150) ? noise : specials[between(0, 7)];
    case WIDE: return ldexp(noise, (int)between(-20, 20));
    case EXTREME: return percent(70) ? (double)between(-2, 2) : specials[between(0, 4)];
    case TAME: return (double)between(-3, 3);
    default: return noise;
    }
}

static int64_t some_integer(int bits)
{
    const int64_t any = (int64_t)random_bits() >> (64 - bits), least = INT64_MIN >> (64 - bits);
    switch (numbers) {
    case SPARSE: return percent(50) ? any % 100 : 0;
    case TAME:
    case NEGATIVE_ZEROS: return any % 4;
    case SPECIAL: return percent(2) ? least : any % 128;
    case WIDE: return any;
    case EXTREME: return percent(50) ? least : ~least;
    default: return any % 2048;
    }
}

void fill(enum kind kind, char *memory, size_t bytes)
{
#define FILL(type, value) \
    for (size_t index = 0; index < bytes / sizeof(type); index++) \
        ((type *)memory)[index] = (type)(value); \
    break
    switch (kind) {
    case FLOAT: FILL(float, some_real(FLT_MAX, FLT_TRUE_MIN));
    case DOUBLE: FILL(double, some_real(DBL_MAX, DBL_TRUE_MIN));
    case BITS8: FILL(int8_t, some_integer(8));
    case BITS16: FILL(int16_t, some_integer(16));
    case BITS32: FILL(int32_t, some_integer(32));
    case BITS64: FILL(int64_t, some_integer(64));
    case OTHER: memset(memory, 0, bytes);
    }
}

long some_size(long most, int is_signed)
{
    const long near_vectors = (8L << between(0, 3)) + between(-1, 1);
    long size = between(1, is_large ? 3 * most : most);
    if (has_odd_sizes && percent(40))
        size = between(is_signed ? -3 : 0, 3);
    else if (near_vectors <= most && percent(25))
        size = near_vectors;
    return (long)note("size", (double)size);
}

long some_pitch(long width, int is_signed)
{
    long pitch = percent(50) ? width : width + between(1, 9);
    if (has_odd_pitches && percent(50)) {
        const long odd[] = {0, 1, width - 1, width / 2, -width, -width - 3};
        pitch = odd[between(0, 5)];
    }
    return (long)note("pitch", (double)(pitch < 0 && !is_signed ? 0 : pitch));
}

double some_factor(void)
{
    const double special[] = {0, 0, 1, 1, -1, -0.0, INFINITY};
    if (numbers == TAME)
        return note("factor", (double)between(-2, 2));
    return note("factor", percent(50) ? special[between(0, 6)] : (double)between(-3000, 3000) / 997);
}

void *some_array(enum kind kind, size_t bytes, long first, long end, int is_shared)
{
    /* A huge count is a negative one in an unsigned type. */
    const long count = end > first && end - first <= LARGEST_ARRAY / (long)bytes ? end - first : 0;
    char *array = NULL;
    if (is_shared && kind != OTHER && has_overlaps && percent(55))
        array = arena_overlap(kind, bytes, count);
    if (array)
        note("overlapping array of", (double)count);
    else
        array = arena_place(kind, bytes, count, is_shared);
    return array - first * (long)bytes;
}

void *some_matrix(enum kind kind, size_t bytes, long rows, long width, long pitch)
{
    if (rows <= 0 || width <= 0)
        return some_array(kind, bytes, 0, 0, 1);
    const long last_row = (rows - 1) * pitch;
    return some_array(kind, bytes, last_row < 0 ? last_row : 0, (last_row < 0 ? 0 : last_row) + width, 1);
}

void *some_rows(enum kind kind, size_t bytes, long rows, long width)
{
    const long pitch = some_pitch(width, 1);
    char *matrix = some_matrix(kind, bytes, rows, width, pitch);
    char **table = PRIVATE(char *, rows);
    for (long row = 0; row < rows; row++)
        table[row] = matrix + row * pitch * (long)bytes;

    for (long swaps = percent(50) ? rows : 0; swaps > 0; swaps--) {
        char **one = &table[between(0, rows - 1)], **other = &table[between(0, rows - 1)], *row = *one;
        *one = *other;
        *other = row;
    }
    if (rows > 0 && has_odd_pitches && percent(50)) {
        char *repeated = table[between(0, rows - 1)];
        table[(long)note("repeated row", (double)between(0, rows - 1))] = repeated;
    }
    return table;
}
