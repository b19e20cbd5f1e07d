/* The conversions that are the same for float and double. */

/* With AVX these shuffle within halves of a vector, since the shuffles across one that compilers pick can be slow. */
void NAME(interleave)(const REAL *restrict re, const REAL *restrict im, REAL *restrict to, size_t n)
{
#ifdef __AVX__
    for (size_t k = 0, lanes = 32 / sizeof(REAL); k < n; k += lanes) {
        const VECTOR a = AVX(loadu)(re + k), b = AVX(loadu)(im + k), low = AVX(unpacklo)(a, b), high = AVX(unpackhi)(a, b);
        AVX(storeu)(to + 2 * k, AVX(permute2f128)(low, high, 0x20));
        AVX(storeu)(to + 2 * k + lanes, AVX(permute2f128)(low, high, 0x31));
    }
#else
    for (size_t k = 0; k < n; k++)
        to[2 * k] = re[k], to[2 * k + 1] = im[k];
#endif
}

void NAME(deinterleave)(const REAL *restrict from, REAL *restrict re, REAL *restrict im, size_t n)
{
#ifdef __AVX__
    for (size_t k = 0, lanes = 32 / sizeof(REAL); k < n; k += lanes) {
        const VECTOR a = AVX(loadu)(from + 2 * k), b = AVX(loadu)(from + 2 * k + lanes);
        const VECTOR low = AVX(permute2f128)(a, b, 0x20), high = AVX(permute2f128)(a, b, 0x31);
        AVX(storeu)(re + k, AVX(shuffle)(low, high, EVEN));
        AVX(storeu)(im + k, AVX(shuffle)(low, high, ODD));
    }
#else
    for (size_t k = 0; k < n; k++)
        re[k] = from[2 * k], im[k] = from[2 * k + 1];
#endif
}

void NAME(ooura_of_bins)(const REAL *restrict bins, REAL *restrict to, size_t n)
{
    /* Left to itself, the compiler shuffles the parts apart. */
    typedef REAL vector __attribute__((vector_size(32), aligned(sizeof(REAL)), may_alias));
    static const REAL signs[8] = {1, -1, 1, -1, 1, -1, 1, -1};
#pragma GCC unroll 4
    for (size_t k = 0; k < n * sizeof(REAL) / sizeof(vector); k++)
        ((vector *)to)[k] = ((const vector *)bins)[k] * *(const vector *)signs;
    to[1] = bins[n];
}

void NAME(fftpack_of_bins)(const REAL *restrict bins, REAL *restrict to, size_t n)
{
    memcpy(to, bins + 1, n * sizeof *to);
    to[0] = bins[0];
}

/* FFTW's half-complex order is the real parts, and then the imaginary ones backwards. */
void NAME(ooura_of_halves)(const REAL *restrict halves, REAL *restrict to, size_t n)
{
    for (size_t k = 1; k < n / 2; k++)
        to[2 * k] = halves[k], to[2 * k + 1] = -halves[n - k];
    to[0] = halves[0], to[1] = halves[n / 2];
}

void NAME(fftpack_of_halves)(const REAL *restrict halves, REAL *restrict to, size_t n)
{
    for (size_t k = 1; k < n / 2; k++)
        to[2 * k - 1] = halves[k], to[2 * k] = halves[n - k];
    to[0] = halves[0], to[n - 1] = halves[n / 2];
}

#undef REAL
#undef NAME
#undef VECTOR
#undef AVX
#undef EVEN
#undef ODD
