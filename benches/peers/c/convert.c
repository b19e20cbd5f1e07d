/* What a peer's caller must do to get another layout. It is compiled for this machine's instructions. */
#include <stddef.h>
#include <string.h>
#ifdef __AVX__
#include <immintrin.h>
#endif

#ifdef __clang__
#define SHUFFLE __builtin_shufflevector
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (long long __attribute__((vector_size(32)))){__VA_ARGS__})
#endif

#define REAL float
#define NAME(name) name##_f32
#define VECTOR __m256
#define AVX(name) _mm256_##name##_ps
#define EVEN 0x88
#define ODD 0xDD
#include "convert.inc"

#define REAL double
#define NAME(name) name##_f64
#define VECTOR __m256d
#define AVX(name) _mm256_##name##_pd
#define EVEN 0x0
#define ODD 0xF
#include "convert.inc"

/* `tiles` holds the n / 16 indices in bit-reversed order. Each tile of four by four points is transposed, so
   that loads and stores are of whole vectors. A point of floats is moved as one double. */
void reverse_f32(const float *restrict from, float *restrict to, const unsigned *restrict tiles, size_t n)
{
    typedef double row __attribute__((vector_size(32), aligned(4), may_alias));
    const size_t quarter = n / 16;
    for (size_t tile = 0; tile < quarter; tile++) {
        const row *in = (const row *)from + tiles[tile];
        const row a = in[0], b = in[2 * quarter], c = in[quarter], d = in[3 * quarter];
        const row even_ab = SHUFFLE(a, b, 0, 4, 2, 6), odd_ab = SHUFFLE(a, b, 1, 5, 3, 7);
        const row even_cd = SHUFFLE(c, d, 0, 4, 2, 6), odd_cd = SHUFFLE(c, d, 1, 5, 3, 7);
        row *out = (row *)to + tile;
        out[0] = SHUFFLE(even_ab, even_cd, 0, 1, 4, 5);
        out[quarter] = SHUFFLE(even_ab, even_cd, 2, 3, 6, 7);
        out[2 * quarter] = SHUFFLE(odd_ab, odd_cd, 0, 1, 4, 5);
        out[3 * quarter] = SHUFFLE(odd_ab, odd_cd, 2, 3, 6, 7);
    }
}

void reverse_f64(const double *restrict from, double *restrict to, const unsigned *restrict tiles, size_t n)
{
    static const size_t order[4] = {0, 2, 1, 3};
    for (size_t tile = 0; tile < n / 16; tile++)
        for (size_t row = 0; row < 4; row++)
            for (size_t column = 0; column < 4; column++)
                memcpy(to + row * (n / 2) + 8 * tile + 2 * column,
                       from + order[column] * (n / 2) + 8 * (size_t)tiles[tile] + 2 * order[row], 2 * sizeof *to);
}
