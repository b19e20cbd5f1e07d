/* As in Microsoft's compiler, these types have no operators. */
#pragma once
typedef union { float lanes[4]; } __m128;
typedef union { double lanes[2]; } __m128d;
typedef union { char lanes[16]; } __m128i;

#define DECLARE(type, real, kind) \
    type _mm_add_##kind(type, type), _mm_sub_##kind(type, type), _mm_mul_##kind(type, type), _mm_xor_##kind(type, type), \
        _mm_set1_##kind(real), _mm_loadu_##kind(const real *), _mm_castsi128_##kind(__m128i), _mm_shuffle_##kind(type, type, int); \
    __m128i _mm_cast##kind##_si128(type); \
    void _mm_storeu_##kind(real *, type)
DECLARE(__m128, float, ps);
DECLARE(__m128d, double, pd);

__m128 _mm_setr_ps(float, float, float, float), _mm_unpacklo_ps(__m128, __m128), _mm_unpackhi_ps(__m128, __m128);
__m128d _mm_setr_pd(double, double);
__m128i _mm_set1_epi32(int), _mm_setr_epi32(int, int, int, int), _mm_loadl_epi64(const __m128i *), _mm_shuffle_epi32(__m128i, int),
    _mm_srli_si128(__m128i, int), _mm_srai_epi32(__m128i, int), _mm_max_epi16(__m128i, __m128i), _mm_sub_epi32(__m128i, __m128i),
    _mm_and_si128(__m128i, __m128i), _mm_andnot_si128(__m128i, __m128i), _mm_or_si128(__m128i, __m128i);
int _mm_cvtsi128_si32(__m128i);
