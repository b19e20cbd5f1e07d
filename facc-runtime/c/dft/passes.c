/* The loops that check and convert samples. Compiled once for each instruction set. */
#include <string.h>

#include "../internal.h"

#ifndef FACC_PASSES
#define FACC_PASSES facc_passes_plain
#endif

#ifdef __AVX2__
#include <immintrin.h>

FACC_INLINE uint32_t highest(__m256i all)
{
    __m128i half = _mm_max_epu32(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1));
    half = _mm_max_epu32(half, _mm_shuffle_epi32(half, 0x4E));
    return (uint32_t)_mm_cvtsi128_si32(_mm_max_epu32(half, _mm_shuffle_epi32(half, 0xB1)));
}

/* Scans whole groups of 128 bytes, copying them if `to` is set. Returns how many bytes it took. */
FACC_INLINE size_t wide_peak(char *to, const char *from, size_t bytes, uint64_t mask, uint32_t *peak)
{
    const __m256i keep = _mm256_set1_epi64x((long long)mask);
    __m256i top[4] = {{0}, {0}, {0}, {0}};
    size_t done = 0;
    for (; done + 128 <= bytes; done += 128)
        for (int j = 0; j < 4; j++) {
            __m256i v = _mm256_loadu_si256((const __m256i *)(from + done) + j);
            if (to)
                _mm256_storeu_si256((__m256i *)(to + done) + j, v);
            top[j] = _mm256_max_epu32(top[j], _mm256_and_si256(v, keep));
        }
    *peak = highest(_mm256_max_epu32(_mm256_max_epu32(top[0], top[1]), _mm256_max_epu32(top[2], top[3])));
    return done;
}

/* Interleaves whole groups of 32 bytes from each lane, and scans them. Returns how many bytes of a lane it took. */
FACC_INLINE size_t wide_zip(char *to, const char *re, const char *im, size_t bytes, size_t width, uint64_t mask, uint32_t *peak)
{
    const __m256i keep = _mm256_set1_epi64x((long long)mask);
    __m256i top = {0};
    size_t done = 0;
    for (; done + 32 <= bytes; done += 32) {
        __m256i a = _mm256_loadu_si256((const __m256i *)(re + done)), b = _mm256_loadu_si256((const __m256i *)(im + done));
        __m256i low = width == 4 ? _mm256_unpacklo_epi32(a, b) : _mm256_unpacklo_epi64(a, b);
        __m256i high = width == 4 ? _mm256_unpackhi_epi32(a, b) : _mm256_unpackhi_epi64(a, b);
        _mm256_storeu_si256((__m256i *)(to + 2 * done), _mm256_inserti128_si256(low, _mm256_castsi256_si128(high), 1));
        _mm256_storeu_si256((__m256i *)(to + 2 * done) + 1, _mm256_permute2x128_si256(low, high, 0x31));
        top = _mm256_max_epu32(top, _mm256_max_epu32(_mm256_and_si256(a, keep), _mm256_and_si256(b, keep)));
    }
    *peak = highest(top);
    return done;
}

/* The reverse, with a gain. Loading by halves leaves no shuffle that crosses the middle of a register. */
FACC_INLINE size_t wide_unzip(char *re, char *im, const char *from, size_t bytes, size_t width, double gain)
{
    size_t done = 0;
    for (; done + 32 <= bytes; done += 32) {
        const float *pairs = (const float *)(from + 2 * done);
        __m256 a = _mm256_loadu2_m128(pairs + 8, pairs), b = _mm256_loadu2_m128(pairs + 12, pairs + 4);
        if (width == 4) {
            _mm256_storeu_ps((float *)(re + done), (float)gain * _mm256_shuffle_ps(a, b, 0x88));
            _mm256_storeu_ps((float *)(im + done), (float)gain * _mm256_shuffle_ps(a, b, 0xDD));
        } else {
            _mm256_storeu_pd((double *)(re + done), gain * _mm256_unpacklo_pd((__m256d)a, (__m256d)b));
            _mm256_storeu_pd((double *)(im + done), gain * _mm256_unpackhi_pd((__m256d)a, (__m256d)b));
        }
    }
    return done;
}

/* Of a register of complex numbers: the order reversed, one part in both places, and the parts swapped. */
#define backwards_f32(v) _mm256_castpd_ps(_mm256_permute4x64_pd(_mm256_castps_pd(v), 0x1B))
#define backwards_f64(v) _mm256_permute4x64_pd(v, 0x4E)
#define reals_f32(v) _mm256_permute_ps(v, 0xA0)
#define reals_f64(v) _mm256_permute_pd(v, 0x0)
#define imaginaries_f32(v) _mm256_permute_ps(v, 0xF5)
#define imaginaries_f64(v) _mm256_permute_pd(v, 0xF)
#define swapped_f32(v) _mm256_permute_ps(v, 0xB1)
#define swapped_f64(v) _mm256_permute_pd(v, 0x5)

/* Of two registers, the even numbers of one and the odd of the other; and of one, the numbers backwards. */
#define woven_f32(a, b) _mm256_blend_ps(a, b, 0xAA)
#define woven_f64(a, b) _mm256_blend_pd(a, b, 0xA)
#define mirrored_f32(v) _mm256_permutevar8x32_ps(v, _mm256_set_epi32(0, 1, 2, 3, 4, 5, 6, 7))
#define mirrored_f64(v) _mm256_permute4x64_pd(v, 0x1B)

/* Reversing an index swaps its top two bits with its bottom two: a transpose of 4 by 4 numbers. */
static void wide_reverse_f32(float *to, const float *from, size_t n, const unsigned *reversed, float scale)
{
    const __m256 gain = _mm256_set1_ps(scale);
    const size_t row[4] = {0, n, n / 2, n + n / 2};
    for (size_t k = 0; k < n / 4; k += 4) {
        __m256d v[4];
        for (int j = 0; j < 4; j++)
            v[j] = _mm256_castps_pd(_mm256_mul_ps(gain, _mm256_loadu_ps(from + 2 * reversed[k] + row[j])));
        __m256d a = _mm256_unpacklo_pd(v[0], v[1]), b = _mm256_unpackhi_pd(v[0], v[1]);
        __m256d c = _mm256_unpacklo_pd(v[2], v[3]), d = _mm256_unpackhi_pd(v[2], v[3]);
        _mm256_storeu_pd((double *)(to + 2 * k + row[0]), _mm256_permute2f128_pd(a, c, 0x20));
        _mm256_storeu_pd((double *)(to + 2 * k + row[1]), _mm256_permute2f128_pd(b, d, 0x20));
        _mm256_storeu_pd((double *)(to + 2 * k + row[2]), _mm256_permute2f128_pd(a, c, 0x31));
        _mm256_storeu_pd((double *)(to + 2 * k + row[3]), _mm256_permute2f128_pd(b, d, 0x31));
    }
}
#endif

/* The compiler vectorises the steps that it can see. */
#define CONVERSION(name, TO, FROM) \
    FACC_INLINE void name##_by(TO *restrict to, ptrdiff_t to_step, const FROM *restrict from, ptrdiff_t from_step, size_t count, double gain) \
    { \
        for (ptrdiff_t k = 0; k < (ptrdiff_t)count; k++) \
            to[k * to_step] = (TO)(gain * from[k * from_step]); \
    } \
    static void name(TO *to, ptrdiff_t to_step, const FROM *from, ptrdiff_t from_step, size_t count, double gain) \
    { \
        if (to_step == 1 && from_step == 1) \
            name##_by(to, 1, from, 1, count, gain); \
        else \
            name##_by(to, to_step, from, from_step, count, gain); \
    }
CONVERSION(widen, double, float)
CONVERSION(narrow, float, double)

#define REAL float
#define BITS uint32_t
#define NAME(name) name##_f32
#include "folds.inc"
#include "passes.inc"

#define REAL double
#define BITS uint64_t
#define NAME(name) name##_f64
#include "folds.inc"
#include "passes.inc"

const facc_passes FACC_PASSES[2] = {
    {peak_f32, gather_f32, scatter_f32, rescale_f32, reverse_f32, permute_f32, untangle_f32, stride_f32,
     turn_f32, weave_f32, deal_f32, collect_f32, mix_f32, weigh_f32, widen, narrow},
    {peak_f64, gather_f64, scatter_f64, rescale_f64, reverse_f64, permute_f64, untangle_f64, stride_f64,
     turn_f64, weave_f64, deal_f64, collect_f64, mix_f64, weigh_f64, widen, narrow},
};
