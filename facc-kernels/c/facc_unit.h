/* The macros that codelets are written in. Included once for each type of vector, after these are defined:
   REAL, BITS (the signed integer of its width), LANES, BYTES, TARGET, NAME(name), HIGHEST(peak), and the lists
   SWAPPED, BACKWARDS, TWICE(a, b) and HALF(x). With FACC_GENERIC, no instruction set is asked for, so that any machine runs any width. */
#undef VECTOR
#undef FUNCTION
#undef LOAD
#undef STORE
#undef ADD
#undef SUB
#undef MUL
#undef NEGATED
#undef HOLD
#undef ALL
#undef PAIRS
#undef EACH
#undef PAIR_AT
#undef SHUFFLE
#undef SWAP
#undef MAGNITUDE
#undef WATCH
#undef SAMPLE
#undef PEAK
#undef START_SAMPLES
#undef START_RUN
#undef END_RUN
#undef SIGNS
#undef IS_WITHIN
#undef BOUND
#undef TOTAL
#undef HIGHER
#undef FOLD
#undef UPPER
#undef MARK_BELOW
#undef UNMARKED

#if defined __x86_64__ && !defined __clang__ && defined __GNUC__ && !defined FACC_GENERIC
#define X86_BUILTINS
#endif

#define VECTOR NAME(vector)

#if LANES == 1 || (defined FACC_GNU && !defined FACC_INTRINSICS)
#define LOAD(address) (*(const NAME(loose) *)(address))
#define STORE(address, x) (*(NAME(loose) *)(address) = (x))
#define ADD(a, b) ((a) + (b))
#define SUB(a, b) ((a) - (b))
#define MUL(a, b) ((a) * (b))
#define NEGATED(x) (-(x))
#define BOUND(bound) ((NAME(peak)){0} + (bound))
#endif

/* Keeps a loaded value in its register. gcc would load it again at each use, and loads are scarce. */
#if defined X86_BUILTINS && BYTES >= 32
#define HOLD(x) __asm__("" : "+v"(x))
#else
#define HOLD(x) (void)0
#endif

#if LANES == 1

typedef REAL VECTOR, NAME(loose);
#define FUNCTION static
#define ALL(x) ((REAL)(x))

FACC_INLINE BITS NAME(bits)(REAL x)
{
    union { REAL x; BITS bits; } both = {x};
    return both.bits;
}

typedef BITS NAME(peak);
#define HIGHER(a, b) ((a) > (b) ? (a) : (b))
#define WATCH(x) peak = HIGHER(peak, NAME(bits)(x) & (BITS)(UINT64_MAX >> (65 - 8 * sizeof(REAL))))
#define UPPER(peak) ((uint32_t)(peak >> (8 * sizeof(REAL) - 32)))

#elif !defined FACC_GNU || defined FACC_INTRINSICS

#include "facc_intrinsics.h"

#else

typedef REAL VECTOR __attribute__((vector_size(LANES * sizeof(REAL))));
typedef REAL NAME(loose) __attribute__((vector_size(LANES * sizeof(REAL)), aligned(sizeof(REAL)), may_alias));
typedef BITS NAME(picks) __attribute__((vector_size(LANES * sizeof(REAL))));
typedef int32_t NAME(peak) __attribute__((vector_size(LANES * sizeof(REAL))));

#ifdef FACC_GENERIC
#define FUNCTION static
#else
#define FUNCTION static TARGET
#endif

#define EACH(...) ((VECTOR){__VA_ARGS__})
#define PAIRS(a, b) EACH(TWICE(a, b))
#define ALL(x) PAIRS(x, x)

/* A pair is spread by one load. Left to itself, gcc would build the vector in memory. */
#if BYTES == 4 * LANES
typedef double NAME(pair) __attribute__((aligned(4), may_alias)), NAME(pairs) __attribute__((vector_size(BYTES)));
#define PAIR_AT(address) ((VECTOR)(NAME(pairs)){HALF(*(const NAME(pair) *)(address))})
#elif defined X86_BUILTINS && BYTES == 64
typedef float NAME(pair) __attribute__((vector_size(16), aligned(8), may_alias)), NAME(pairs) __attribute__((vector_size(64)));
#define PAIR_AT(address) ((VECTOR)__builtin_ia32_broadcastf32x4_512(*(const NAME(pair) *)(address), (NAME(pairs)){0}, 0xFFFF))
#elif defined X86_BUILTINS && BYTES == 32
#define PAIR_AT(address) __builtin_ia32_vbroadcastf128_pd256((const void *)(address))
#else
#define PAIR_AT(address) PAIRS((address)[0], (address)[1])
#endif

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (NAME(picks)){__VA_ARGS__})
#endif

/* Magnitudes order as their bits do, and NaN comes above infinity. Only the upper 16 bits are kept. */
#if defined X86_BUILTINS && BYTES == 64
#define HIGHER(a, b) __builtin_ia32_pmaxsd512_mask(a, b, a, 0xFFFF)
#elif defined X86_BUILTINS && BYTES == 32
#define HIGHER(a, b) __builtin_ia32_pmaxsd256(a, b)
#elif defined __x86_64__ && !defined __clang__ && BYTES == 16
typedef short NAME(halves) __attribute__((vector_size(16)));
#define HIGHER(a, b) ((NAME(peak))__builtin_ia32_pmaxsw128((NAME(halves))(a), (NAME(halves))(b)))
#elif defined __wasm_simd128__ && __clang_major__ >= 14
#define HIGHER(a, b) __builtin_elementwise_max(a, b)
#else
#define HIGHER(a, b) ((a) ^ (((a) ^ (b)) & ((b) > (a))))
#endif
#define MAGNITUDE(x) ((NAME(peak))((NAME(picks))(x) & ((BITS)0x7FFF << (8 * sizeof(REAL) - 16))))
#define FOLD(peak, ...) peak = HIGHER(peak, (NAME(peak))SHUFFLE((VECTOR)peak, (VECTOR)peak, __VA_ARGS__))
#define UPPER(peak) ((uint32_t)peak[sizeof(REAL) / 8])

/* The sign marks a lane that has been below the bound. The result of the second is a peak, which is zero if all have been. */
#define MARK_BELOW(marks, peak, least) ((marks) | ((peak) - BOUND(least)))
#define UNMARKED(marks) (((marks) >= 0) & BOUND(0x7FFF0000))

#endif

#if LANES > 1
#define SWAP(x) SHUFFLE(x, x, SWAPPED)
#define WATCH(x) peak = HIGHER(peak, MAGNITUDE(x))
#endif

/* The range check. START_SAMPLES declares its variables, each of the caller's vectors goes through SAMPLE, and each must be in a
   TOTAL. Then PEAK() gives the result for `facc_is_admitted`, or IS_WITHIN lets the lanes vote, which is quicker. */
#if defined X86_BUILTINS && BYTES == 64

/* AVX-512 has the larger magnitude in one instruction, which passes over NaN: that shows in the total, and stays there when
   it is multiplied by zero. */
#define START_SAMPLES NAME(peak) peak = {0}; VECTOR poison = {0}
#if LANES == 16
#define SAMPLE(x) peak = (NAME(peak))__builtin_ia32_rangeps512_mask((VECTOR)peak, x, 11, x, 0xFFFF, 4)
#else
#define SAMPLE(x) peak = (NAME(peak))__builtin_ia32_rangepd512_mask((VECTOR)peak, x, 11, x, 0xFF, 4)
#endif
#define TOTAL(x) poison += x * ALL(0)
#define PEAK() (WATCH(poison), HIGHEST(peak))
#define IS_WITHIN(window) \
    (WATCH(poison), !__builtin_ia32_cmpd512_mask(peak, BOUND(window.most), 6, LANES == 16 ? 0xFFFF : 0xAAAA) \
         && __builtin_ia32_cmpd512_mask(peak, BOUND(window.least), 5, LANES == 16 ? 0xFFFF : 0xAAAA))

#elif FACC_SUMS_SQUARES(BYTES)

/* A square takes one instruction where a magnitude takes two. Each must wait for the one before, so they are summed in short
   runs. A run starts at a number that is too small to count, but that keeps it from being subnormal, which is slow. */
#define START_SAMPLES NAME(peak) peak; VECTOR energy = {0}, run
#define START_RUN() run = ALL(sizeof(REAL) == 4 ? 0x1p-125 : 0x1p-1021)
#define SAMPLE(x) run += x * x
#define END_RUN() energy += run
#define TOTAL(x) (void)0
#define PEAK() (peak = MAGNITUDE(energy), HIGHEST(peak))
#if defined __x86_64__ && !defined FACC_GENERIC
#if LANES == 8
#define SIGNS(x) __builtin_ia32_movmskps256((VECTOR)(x))
#else
#define SIGNS(x) __builtin_ia32_movmskpd256((VECTOR)(x))
#endif
#define IS_WITHIN(window) \
    (peak = MAGNITUDE(energy), \
     !SIGNS(BOUND(window.most_energy) - peak) && SIGNS(peak - BOUND(window.least_energy)) != (1 << LANES) - 1)
#else
#define IS_WITHIN(window) facc_is_admitted(PEAK(), BYTES, window)
#endif

#else

#define START_SAMPLES NAME(peak) peak = {0}
#define SAMPLE(x) WATCH(x)
#define TOTAL(x) (void)0
#define PEAK() HIGHEST(peak)
#define IS_WITHIN(window) facc_is_within(PEAK(), window)

#endif

#ifndef START_RUN
#define START_RUN() (void)0
#define END_RUN() (void)0
#endif
