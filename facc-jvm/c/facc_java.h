/* Java's arithmetic on single values, where C's operators differ from it. Needs -fwrapv. */
#ifndef FACC_JAVA_H
#define FACC_JAVA_H

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef float f32;
typedef double f64;

/* A divisor of zero occurs only in a lane that is not running. */
#define FACC_INTEGER(type, unsigned_type, bits, least, most) \
    static inline type facc_divide_##type(type a, type b) { return b == -1 || b == 0 ? -a : a / b; } \
    static inline type facc_min_##type(type a, type b) { return a < b ? a : b; } \
    static inline type facc_max_##type(type a, type b) { return a > b ? a : b; } \
    static inline type facc_bit_count_##type(type a) { return __builtin_popcountll((unsigned_type)a); } \
    static inline type facc_trailing_zeros_##type(type a) { return a ? __builtin_ctzll((unsigned_type)a) : bits; } \
    static inline type facc_leading_zeros_##type(type a) \
    { \
        return a ? __builtin_clzll((unsigned_type)a) - (64 - bits) : bits; \
    } \
    static inline type facc_saturate_##type(f64 a) \
    { \
        return a != a ? 0 : a >= (f64)most ? most : a <= (f64)least ? least : (type)a; \
    }

FACC_INTEGER(i32, u32, 32, INT32_MIN, INT32_MAX)
FACC_INTEGER(i64, u64, 64, INT64_MIN, INT64_MAX)

/* The least and the greatest of two are NaN if either is, and -0.0 is less than 0.0. */
#define FACC_FLOATING(type, integer) \
    typedef union { type number; integer bits; } facc_pun_##type; \
    static inline integer facc_bits_of_##type(type a) { return (facc_pun_##type){.number = a}.bits; } \
    static inline type facc_##type##_of_bits(integer a) { return (facc_pun_##type){.bits = a}.number; } \
    static inline type facc_min_##type(type a, type b) \
    { \
        if (a == b) \
            return facc_##type##_of_bits(facc_bits_of_##type(a) | facc_bits_of_##type(b)); \
        return a != a || a < b ? a : b; \
    } \
    static inline type facc_max_##type(type a, type b) { return -facc_min_##type(-a, -b); }

FACC_FLOATING(f32, i32)
FACC_FLOATING(f64, i64)

#endif
