/* What the adapters of sums use, whatever the width of their vectors. It needs gcc or clang. */
#ifndef FACC_SUMS_H
#define FACC_SUMS_H

#include <stdint.h>

#include "facc.h"

#define facc_extreme facc2_extreme
#define facc_pack facc2_pack
#define facc_claim_panel facc2_claim_panel
#define facc_release_panel facc2_release_panel

/* Level 0 has the vectors of 16 bytes that every processor of the target has. On x86-64, level 1 is AVX2 with FMA, and
   level 2 is AVX-512. The answer is negative while FACC is switched off. */
int facc2_vector_level(void);
/* In an emitted folder, an adapter may have been compiled with flags that change its sums. */
#define facc_vector_level() (FACC_STANDS_ASIDE ? -1 : facc2_vector_level())

#ifdef __x86_64__
#define FACC_HAS_WIDE_LEVELS 1
#else
#define FACC_HAS_WIDE_LEVELS 0
#endif

/* Calls the widest copy of a kernel that the level allows, and whose vectors `count` numbers of so many bytes would fill. */
#if FACC_HAS_WIDE_LEVELS
#define FACC_WIDEST(kernel, level, count, bytes) \
    ((level) >= 2 && (count) >= 64 / (bytes) ? kernel##_2 : (level) >= 1 && (count) >= 32 / (bytes) ? kernel##_1 : kernel##_0)
#else
#define FACC_WIDEST(kernel, level, count, bytes) kernel##_0
#endif

/* The functions between these have fused multiply-adds at every level. */
#if !defined __x86_64__
#define FACC_BEGIN_FUSED
#define FACC_END_FUSED
#elif defined __clang__
#define FACC_BEGIN_FUSED _Pragma("clang attribute push(__attribute__((target(\"fma\"))), apply_to = function)")
#define FACC_END_FUSED _Pragma("clang attribute pop")
#else
#define FACC_BEGIN_FUSED _Pragma("GCC target(\"fma\")")
#define FACC_END_FUSED
#endif

/* Counts, offsets and their bounds. A guard sees to it that none overflows. */
typedef long long facc_long;

FACC_INLINE int facc_is_modest(facc_long value) { return (unsigned long long)value + (1ull << 34) < 1ull << 35; }
FACC_INLINE facc_long facc_least(facc_long a, facc_long b) { return a < b ? a : b; }
FACC_INLINE facc_long facc_address(const void *pointer) { return (facc_long)(size_t)pointer; }

/* These three are computed before a guard has checked the divisor, so they must not trap. */
FACC_INLINE facc_long facc_quotient(facc_long a, facc_long b)
{
    /* A phase seldom passes its limit twice in one step, and a division would hold up the next step. */
    if (a >= 0 && b > 0 && a - b < b)
        return a >= b;
    return b > 0 ? a / b : 0;
}
FACC_INLINE facc_long facc_remainder(facc_long a, facc_long b) { return b > 0 ? a % b : 0; }
FACC_INLINE facc_long facc_modulo(facc_long a, facc_long b)
{
    const facc_long rest = facc_remainder(a, b);
    return rest < 0 ? rest + b : rest;
}

/* A guard's own arithmetic. It refuses the call if a number grows large. */
#define FACC_PRODUCT(name, a, b) \
    facc_long name; \
    if (__builtin_mul_overflow(a, b, &name) || !facc_is_modest(name)) \
    return 0

/* The least or the greatest of `start` and the numbers in a table of `int32_t`. */
facc_long facc_extreme(const char *table, facc_long count, int wants_most, facc_long start);

/* The number of this type at an address, whatever type the caller's memory has. */
typedef char *pointer;
#define FACC_ALIASING(type) typedef type __attribute__((may_alias)) facc_any_##type
FACC_ALIASING(float);
FACC_ALIASING(double);
FACC_ALIASING(int8_t);
FACC_ALIASING(int16_t);
FACC_ALIASING(int32_t);
typedef int64_t __attribute__((may_alias, aligned(4))) facc_any_int64_t; /* which may be a pair of floats */
FACC_ALIASING(pointer);
#define FACC_AT(type, address) (*(facc_any_##type *)(address))
#define FACC_BITS(to, from, value) (((union { from given; to wanted; }){.given = (value)}).wanted)

/* A loop that is unrolled, so that the arrays which it indexes become registers. */
#ifdef __clang__
#define FACC_EACH(name, count) _Pragma("unroll") for (int name = 0; name < (count); name++)
#else
#define FACC_EACH(name, count) _Pragma("GCC unroll 16") for (int name = 0; name < (count); name++)
#endif

/* Marks a function whose loops the compiler is to vectorise. clang does that anyway. */
#ifdef __clang__
#define FACC_VECTORISED
#else
#define FACC_VECTORISED __attribute__((optimize("O3", "fp-contract=off")))
#endif

/* How many of the outputs that are left the next tile takes. It never leaves less than one vector of them, so the last
   vector of a tile can overlap the one before it, and nothing beyond the last output is read or written. */
FACC_INLINE facc_long facc_tile(facc_long left, int width, int vectors)
{
    return left <= width * vectors ? left : facc_least(width * vectors, left - width);
}

/* Numbers that are not side by side for neighbouring outputs are first copied so that they are. */
typedef struct {
    char *const *rows; /* for each lane, the address of its first term */
    int lanes;
    int bytes;         /* of one number. Those of 1 or 2 come out in the low bits of 4, whose other bits are anything. */
    int members;       /* how many neighbouring numbers each term reads */
    facc_long step;   /* the bytes from one term to the next */
} facc_rows_to_pack;

/* Member m of term t of lane l goes to number l of the line at `to + (t * members + m) * pitch`, with t counted from `first`. */
void facc_pack(int level, char *to, facc_long pitch, const facc_rows_to_pack *from, facc_long first, facc_long terms);

/* A kernel packs into so many bytes of its stack. A large product claims a panel for all of its terms, or gets NULL. */
enum { FACC_PACKED_BYTES = 16384 };
char *facc_claim_panel(facc_long bytes);
void facc_release_panel(char *panel);

#endif
