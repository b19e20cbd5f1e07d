/* The macros of `facc_unit.h` for a compiler that has no operators for vectors, as Microsoft's has not. It gets SSE2. */
#include <emmintrin.h>

#undef OPERATION
#undef BITS_OF
#undef FROM_BITS
#undef UPPER_BITS
#undef PICK

#define FUNCTION static

#if LANES == 4
typedef __m128 VECTOR;
#define OPERATION(name) _mm_##name##_ps
#define BITS_OF(x) _mm_castps_si128(x)
#define FROM_BITS(x) _mm_castsi128_ps(x)
#define ALL(x) _mm_set1_ps((float)(x))
#define EACH(a, b, c, d) _mm_setr_ps((float)(a), (float)(b), (float)(c), (float)(d))
#define PAIRS(a, b) EACH(a, b, a, b)
#define PAIR_AT(address) FROM_BITS(_mm_shuffle_epi32(_mm_loadl_epi64((const __m128i *)(address)), 0x44))
#define UPPER_BITS _mm_set1_epi32(0x7FFF0000)

/* One instruction takes its first two lanes from one vector and the others from another, or takes from the two in turn. */
#define HALVES(a, b, i, j, k, l) _mm_shuffle_ps(a, b, (i) % 4 + (j) % 4 * 4 + (k) % 4 * 16 + (l) % 4 * 64)
#define PICK(a, b, i, j, k, l) \
    ((i) / 4 == (j) / 4 && (k) / 4 == (l) / 4 ? HALVES(SOURCE(a, b, i), SOURCE(a, b, k), i, j, k, l) \
     : (i) == 0 && (j) == 4 && (k) == 1 && (l) == 5 ? _mm_unpacklo_ps(a, b) \
     : (i) == 2 && (j) == 6 && (k) == 3 && (l) == 7 ? _mm_unpackhi_ps(a, b) \
     : HALVES(HALVES(SOURCE(a, b, i), SOURCE(a, b, j), i, i, j, j), HALVES(SOURCE(a, b, k), SOURCE(a, b, l), k, k, l, l), 0, 2, 0, 2))
#else
typedef __m128d VECTOR;
#define OPERATION(name) _mm_##name##_pd
#define BITS_OF(x) _mm_castpd_si128(x)
#define FROM_BITS(x) _mm_castsi128_pd(x)
#define ALL(x) _mm_set1_pd(x)
#define EACH(a, b) _mm_setr_pd(a, b)
#define PAIRS(a, b) EACH(a, b)
#define PAIR_AT(address) LOAD(address)
#define UPPER_BITS _mm_setr_epi32(0, 0x7FFF0000, 0, 0x7FFF0000)
#define PICK(a, b, i, j) _mm_shuffle_pd(SOURCE(a, b, i), SOURCE(a, b, j), (i) % 2 + (j) % 2 * 2)
#endif

#define LOAD(address) OPERATION(loadu)(address)
#define STORE(address, x) OPERATION(storeu)(address, x)
#define ADD(a, b) OPERATION(add)(a, b)
#define SUB(a, b) OPERATION(sub)(a, b)
#define MUL(a, b) OPERATION(mul)(a, b)
#define NEGATED(x) OPERATION(xor)(x, ALL(-0.0))

#define SOURCE(a, b, index) ((index) < LANES ? (a) : (b))
#define SHUFFLE(a, b, ...) PICK(a, b, __VA_ARGS__)

typedef __m128i NAME(peak);
#define BOUND(bound) _mm_set1_epi32(bound)
#define HIGHER(a, b) _mm_max_epi16(a, b)
#define MAGNITUDE(x) _mm_and_si128(BITS_OF(x), UPPER_BITS)
#define FOLD(peak, ...) peak = HIGHER(peak, BITS_OF(SHUFFLE(FROM_BITS(peak), FROM_BITS(peak), __VA_ARGS__)))
#define UPPER(peak) ((uint32_t)_mm_cvtsi128_si32(_mm_srli_si128(peak, sizeof(REAL) - 4)))
#define MARK_BELOW(marks, peak, least) _mm_or_si128(marks, _mm_sub_epi32(peak, BOUND(least)))
#define UNMARKED(marks) _mm_andnot_si128(_mm_srai_epi32(marks, 31), BOUND(0x7FFF0000))
