/* Java's arithmetic and memory with one record in each lane of a vector. It is for clang, which splits vectors that are
   wider than a register well.

   Element i of an array in the records' own memory is one vector. A mask is -1 in the lanes that it selects. */
#ifndef FACC_RECORDS_H
#define FACC_RECORDS_H

#include "facc_agent.h"
#include <string.h>

/* FACC_REGISTERS is how many registers 32 bits of each lane fill. With two, one computes while the other waits for a result. */
#if defined FACC_ONE_LANE
enum { FACC_WIDTH = 1, FACC_REGISTERS = 1 };
#elif defined __AVX512F__
enum { FACC_WIDTH = 32, FACC_REGISTERS = 2 };
#elif defined __AVX2__
enum { FACC_WIDTH = 16, FACC_REGISTERS = 2 };
#else
enum { FACC_WIDTH = 8, FACC_REGISTERS = 2 };
#endif

#define FACC_HELPER static inline __attribute__((always_inline))
#define FACC_FOR_LANES _Pragma("unroll") for (int lane = 0; lane < FACC_WIDTH; lane++)
#define FACC_EACH(type, value) ({ type each; FACC_FOR_LANES each[lane] = value; each; })

#define FACC_VECTOR(type) typedef type v##type __attribute__((vector_size(FACC_WIDTH * sizeof(type))));
FACC_VECTOR(i8) FACC_VECTOR(i16) FACC_VECTOR(i32) FACC_VECTOR(i64) FACC_VECTOR(f32) FACC_VECTOR(f64)
FACC_VECTOR(u8) FACC_VECTOR(u16) FACC_VECTOR(u32) FACC_VECTOR(u64)

#define FACC_SIGNS(type, instruction) ({ \
    type __attribute__((vector_size(sizeof mask / 2))) halves[2]; \
    memcpy(halves, &mask, sizeof mask); \
    (unsigned)instruction(halves[0]) | (unsigned)instruction(halves[1]) << FACC_WIDTH / 2; \
})

/* A bit for each lane of a mask. */
FACC_HELPER unsigned facc_lane_bits(vi32 mask)
{
#if defined FACC_ONE_LANE
    return mask[0] < 0;
#elif defined __AVX512F__
    return FACC_SIGNS(i32, __builtin_ia32_cvtd2mask512);
#elif defined __AVX2__
    return FACC_SIGNS(f32, __builtin_ia32_movmskps256);
#elif defined __SSE2__
    return FACC_SIGNS(f32, __builtin_ia32_movmskps);
#else
    unsigned bits = 0;
    FACC_FOR_LANES bits |= (unsigned)(mask[lane] < 0) << lane;
    return bits;
#endif
}

FACC_HELPER int facc_any(vi32 mask) { return facc_lane_bits(mask) != 0; }
FACC_HELPER int facc_lane_count(vi32 mask) { return __builtin_popcount(facc_lane_bits(mask)); }

/* For each type of element, with the signed integer of its size. Subtracting zero keeps the sign of -0.0. */
#define FACC_ELEMENT(type, integer) \
    FACC_HELPER v##type facc_all_v##type(type a) { return a - (v##type){0}; } \
    FACC_HELPER v##type facc_select_v##type(vi32 mask, v##type a, v##type b) \
    { \
        const v##integer wide = __builtin_convertvector(mask < 0, v##integer); \
        return (v##type)(((v##integer)a & wide) | ((v##integer)b & ~wide)); \
    } \
    FACC_HELPER v##type facc_look_up_##type(const char *shared, vi32 at, vi32 running) \
    { \
        const vu32 safe = (vu32)(at & running); \
        return FACC_EACH(v##type, ((const type *)shared)[safe[lane]]); \
    } \
    FACC_HELPER void facc_store_##type(char *own, i64 at, v##type value, vi32 running) \
    { \
        ((v##type *)own)[at] = facc_select_v##type(running, value, ((v##type *)own)[at]); \
    } \
    FACC_HELPER v##type facc_gather_##type(const char *own, vi32 at, vi32 running) \
    { \
        const i32 first = at[__builtin_ctz(facc_lane_bits(running))]; \
        if (!facc_any(running & (at != first))) \
            return ((const v##type *)own)[first]; \
        const vu32 safe = (vu32)(at & running) * FACC_WIDTH; \
        return FACC_EACH(v##type, ((const type *)own + lane)[safe[lane]]); \
    } \
    FACC_HELPER void facc_scatter_##type(char *own, vi32 at, v##type value, vi32 running) \
    { \
        const i32 first = at[__builtin_ctz(facc_lane_bits(running))]; \
        if (!facc_any(running & (at != first))) \
            return facc_store_##type(own, first, value, running); \
        for (unsigned lanes = facc_lane_bits(running); lanes; lanes &= lanes - 1) { \
            const int lane = __builtin_ctz(lanes); \
            ((type *)own)[(i64)at[lane] * FACC_WIDTH + lane] = value[lane]; \
        } \
    }

FACC_ELEMENT(i8, i8) FACC_ELEMENT(u8, i8) FACC_ELEMENT(i16, i16) FACC_ELEMENT(u16, i16)
FACC_ELEMENT(i32, i32) FACC_ELEMENT(i64, i64) FACC_ELEMENT(f32, i32) FACC_ELEMENT(f64, i64)

#define FACC_WHERE(condition) __builtin_convertvector(condition, vi32)

#define FACC_INTEGERS(type) \
    FACC_HELPER type facc_min_##type(type a, type b) { return facc_select_##type(FACC_WHERE(a < b), a, b); } \
    FACC_HELPER type facc_max_##type(type a, type b) { return facc_select_##type(FACC_WHERE(a > b), a, b); } \
    FACC_HELPER type facc_abs_##type(type a) { return facc_select_##type(FACC_WHERE(a < 0), -a, a); }

FACC_INTEGERS(vi32)
FACC_INTEGERS(vi64)

#define FACC_FLOATS(type, integer, magnitude) \
    FACC_HELPER type facc_min_##type(type a, type b) \
    { \
        const type less = facc_select_##type(FACC_WHERE(a != a) | FACC_WHERE(a < b), a, b); \
        return facc_select_##type(FACC_WHERE(a == b), (type)((integer)a | (integer)b), less); \
    } \
    FACC_HELPER type facc_max_##type(type a, type b) { return -facc_min_##type(-a, -b); } \
    FACC_HELPER type facc_abs_##type(type a) { return (type)((integer)a & magnitude); }

FACC_FLOATS(vf32, vi32, INT32_MAX)
FACC_FLOATS(vf64, vi64, INT64_MAX)

FACC_HELPER vi32 facc_saturate_vi32(vf64 a)
{
    a = facc_select_vf64(FACC_WHERE(a == a), a, facc_all_vf64(0));
    a = facc_select_vf64(FACC_WHERE(a < (f64)INT32_MAX), a, facc_all_vf64(INT32_MAX));
    a = facc_select_vf64(FACC_WHERE(a > (f64)INT32_MIN), a, facc_all_vf64(INT32_MIN));
    return __builtin_convertvector(a, vi32);
}

/* The quotient of two such doubles is never rounded as far as the next integer. */
FACC_HELPER vi32 facc_divide_vi32(vi32 a, vi32 b)
{
    const vi32 is_special = (b == 0) | (b == -1);
    const vf64 divisor = __builtin_convertvector(facc_select_vi32(is_special, facc_all_vi32(1), b), vf64);
    const vi32 quotient = __builtin_convertvector(__builtin_convertvector(a, vf64) / divisor, vi32);
    return facc_select_vi32(is_special, -a, quotient);
}

FACC_HELPER i32 facc_widest(vi32 lengths, vi32 running)
{
    i32 widest = 0;
    lengths &= running;
    FACC_FOR_LANES widest = facc_max_i32(widest, lengths[lane]);
    return widest;
}

FACC_HELPER vf64 facc_host_lanes(int function, vf64 a, vf64 b, vi32 running)
{
    f64 values[2 * FACC_HOST_LANES];
    memcpy(values, &a, sizeof a);
    memcpy(values + FACC_HOST_LANES, &b, sizeof b);
    facc_host(function, values, facc_lane_bits(running));
    memcpy(&a, values, sizeof a);
    return a;
}

/* What the records of one vector share while a kernel runs on them. `top` is the first byte of their memory that is free. */
typedef struct { i64 records, top, own_bytes, jvm_work, native_work; } facc_group;

/* Takes room for `length` vectors, and for at least one, so that no two arrays have one address. That is 0 if there is no room. */
FACC_HELPER i32 facc_reserve(i64 *top, i64 own_bytes, i64 length, i64 bytes)
{
    const i64 unit = sizeof(vi64), size = (length ? length : 1) * bytes * FACC_WIDTH;
    if (size > own_bytes - *top)
        return 0;

    const i32 address = *top / (bytes * FACC_WIDTH);
    *top += (size + unit - 1) / unit * unit;
    return address;
}

/* A kernel's body gives the lanes that have a result. */
#define FACC_BODY(name) unsigned name(const char *restrict shared, char *restrict own, facc_group *restrict group)

#define FACC_BEGIN \
    const i64 records = group->records; \
    i64 top = group->top, jvm_work = 0, native_work = 0; \
    vi32 running = FACC_EACH(vi32, lane) < (i32)records

#define FACC_END \
    group->jvm_work += jvm_work; \
    group->native_work += native_work; \
    return facc_lane_bits(running)

/* The units are those of src/c/cost.rs. The limit is about a second. */
#define FACC_MOST_WORK ((i64)1 << 33)
#define FACC_COUNT_WORK(jvm, fixed, per_register, per_lane) \
    (jvm_work += (jvm), native_work += (fixed) + (per_register) * FACC_REGISTERS * 3 / 2 + (per_lane) * FACC_WIDTH)

#define FACC_ALLOCATE(length, bytes) ({ \
    const i64 start = top; \
    const i32 address = facc_reserve(&top, group->own_bytes, length, bytes); \
    memset(own + start, 0, top - start); \
    native_work += (top - start) / 8; \
    address; \
})

#endif
