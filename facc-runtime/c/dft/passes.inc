/* The body of passes.c, for one precision: REAL, the unsigned BITS of its width, and NAME. */

#define PEAK_BITS (sizeof(REAL) == 4 ? 0x7FFFFFFF7FFFFFFF : 0x7FFFFFFF00000000)

FACC_INLINE uint32_t NAME(higher)(uint32_t peak, REAL value)
{
    BITS bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t top = (uint32_t)(bits >> (8 * sizeof bits - 32)) & 0x7FFFFFFF;
    return top > peak ? top : peak;
}

FACC_INLINE uint32_t NAME(scan)(REAL *restrict to, const REAL *restrict from, size_t n)
{
    uint32_t peak = 0;
    size_t i = 0;
#ifdef __AVX2__
    i = wide_peak((char *)to, (const char *)from, 2 * n * sizeof(REAL), PEAK_BITS, &peak) / sizeof(REAL);
#endif
    for (; i < 2 * n; i++) {
        peak = NAME(higher)(peak, from[i]);
        if (to)
            to[i] = from[i];
    }
    return peak;
}

static uint32_t NAME(peak)(const void *data, size_t n) { return NAME(scan)(NULL, data, n); }

FACC_INLINE uint32_t NAME(zip)(REAL *restrict to, const REAL *re, const REAL *im, size_t n)
{
    uint32_t peak = 0;
    size_t k = 0;
#ifdef __AVX2__
    k = wide_zip((char *)to, (const char *)re, (const char *)im, n * sizeof(REAL), sizeof(REAL), PEAK_BITS, &peak);
#endif
    for (k /= sizeof(REAL); k < n; k++) {
        to[2 * k] = re[k], to[2 * k + 1] = im[k];
        peak = NAME(higher)(NAME(higher)(peak, re[k]), im[k]);
    }
    return peak;
}

FACC_INLINE void NAME(unzip)(REAL *re, REAL *im, const REAL *restrict from, size_t n, REAL gain)
{
    size_t k = 0;
#ifdef __AVX2__
    k = wide_unzip((char *)re, (char *)im, (const char *)from, n * sizeof(REAL), sizeof(REAL), gain);
#endif
    for (k /= sizeof(REAL); k < n; k++)
        re[k] = gain * from[2 * k], im[k] = gain * from[2 * k + 1];
}

static uint32_t NAME(gather)(void *work, const facc_array *from, size_t n)
{
    REAL *restrict to = work;
    const REAL *re = from->re, *im = from->im;
    const size_t step = from->step;
    if (to && facc_interleaved(from, sizeof(REAL)))
        return NAME(scan)(to, re, n);
    if (from->scalar == sizeof(REAL) && step == 1)
        return NAME(zip)(to, re, im, n);
    if (sizeof(REAL) == FACC_F64 && facc_interleaved(from, FACC_F32))
        widen(work, 1, from->re, 1, 2 * n, 1);
    else if (from->scalar != sizeof(REAL))
        for (size_t k = 0; k < n; k++) {
            to[2 * k] = (REAL)facc_load(re, k * step, from->scalar);
            to[2 * k + 1] = (REAL)facc_load(im, k * step, from->scalar);
        }
    else if (step == 2 && re == im + 1)
        for (size_t k = 0; k < n; k++)
            to[2 * k] = im[2 * k + 1], to[2 * k + 1] = im[2 * k];
    else
        for (size_t k = 0; k < n; k++)
            to[2 * k] = re[k * step], to[2 * k + 1] = im[k * step];
    return NAME(peak)(to, n);
}

static void NAME(scatter)(const facc_array *to, const void *work, size_t n, double scale)
{
    const REAL *restrict from = work;
    const REAL gain = (REAL)scale;
    REAL *re = (REAL *)to->re, *im = (REAL *)to->im;
    const size_t step = to->step;
    if (facc_interleaved(to, sizeof(REAL)))
        for (size_t i = 0; i < 2 * n; i++)
            re[i] = gain * from[i];
    else if (sizeof(REAL) == FACC_F64 && facc_interleaved(to, FACC_F32))
        narrow((float *)to->re, 1, work, 1, 2 * n, scale);
    else if (to->scalar != sizeof(REAL))
        for (size_t k = 0; k < n; k++) {
            facc_store(re, k * step, to->scalar, gain * from[2 * k]);
            facc_store(im, k * step, to->scalar, gain * from[2 * k + 1]);
        }
    else if (step == 1)
        NAME(unzip)(re, im, from, n, gain);
    else if (step == 2 && re == im + 1)
        for (size_t k = 0; k < n; k++)
            im[2 * k] = gain * from[2 * k + 1], im[2 * k + 1] = gain * from[2 * k];
    else
        for (size_t k = 0; k < n; k++)
            re[k * step] = gain * from[2 * k], im[k * step] = gain * from[2 * k + 1];
}

static void NAME(rescale)(void *data, size_t n, double scale)
{
    const REAL gain = (REAL)scale;
#pragma GCC unroll 4
    for (size_t i = 0; i < 2 * n; i++)
        ((REAL *)data)[i] *= gain;
}

static void NAME(reverse)(void *output, const void *input, size_t n, const unsigned *reversed, double scale)
{
    REAL *restrict to = output;
    const REAL *restrict from = input;
    const REAL gain = (REAL)scale;
#ifdef __AVX2__
    if (sizeof(REAL) == 4 && n >= 16) {
        wide_reverse_f32(output, input, n, reversed, (float)scale);
        return;
    }
#endif
    for (size_t k = 0; k < n; k++) {
        const REAL *number = from + 2 * (size_t)reversed[k];
        to[2 * k] = gain * number[0], to[2 * k + 1] = gain * number[1];
    }
}

static void NAME(permute)(void *to, const void *from, size_t n, const unsigned short *list)
{
    for (size_t k = 0; k < n; k++)
        memcpy((REAL *)to + 2 * k, (const REAL *)from + 2 * list[k], 2 * sizeof(REAL));
}

static void NAME(untangle)(void *output, const void *input, const void *factors, size_t n, int turn, double re_gain,
                           double im_gain)
{
    REAL *restrict to = output;
    const REAL *restrict from = input, *restrict table = factors;
    const REAL sign = (REAL)turn, gain[2] = {(REAL)re_gain, (REAL)im_gain};
    size_t k = 1;
#ifdef __AVX2__
    enum { NUMBERS = 32 / sizeof(REAL), PAIRS = NUMBERS / 2 };
    typedef REAL wide __attribute__((vector_size(32), aligned(sizeof(REAL)), may_alias));
    wide conjugate, across, gains;
    for (int i = 0; i < NUMBERS; i++)
        conjugate[i] = i % 2 ? -1 : 1, across[i] = i % 2 ? sign : -sign, gains[i] = gain[i % 2];
    for (; k + PAIRS <= n; k += PAIRS) {
        wide c = conjugate * NAME(backwards)(*(const wide *)(from + 2 * (n - k - PAIRS + 1)));
        wide d = *(const wide *)(from + 2 * k) - c, w = *(const wide *)(table + 2 * k);
        *(wide *)(to + 2 * k - 2) = gains * (c + NAME(reals)(w) * d + across * NAME(imaginaries)(w) * NAME(swapped)(d));
    }
#endif
    for (; k < n; k++) {
        REAL re = from[2 * (n - k)], im = -from[2 * (n - k) + 1], a = table[2 * k], b = sign * table[2 * k + 1];
        REAL x = from[2 * k] - re, y = from[2 * k + 1] - im;
        to[2 * k - 2] = gain[0] * (re + a * x - b * y), to[2 * k - 1] = gain[1] * (im + a * y + b * x);
    }
}

FACC_INLINE void NAME(copy)(REAL *restrict to, ptrdiff_t to_step, const REAL *restrict from, ptrdiff_t from_step,
                            size_t count, REAL gain)
{
    for (ptrdiff_t k = 0; k < (ptrdiff_t)count; k++)
        to[k * to_step] = gain * from[k * from_step];
}

/* The compiler vectorises the steps that it can see. */
static void NAME(stride)(void *to, ptrdiff_t to_step, const void *from, ptrdiff_t from_step, size_t count, double gain)
{
    if (to_step == 1 && from_step == 2)
        NAME(copy)(to, 1, from, 2, count, (REAL)gain);
    else if (to_step == 2 && from_step == 1)
        NAME(copy)(to, 2, from, 1, count, (REAL)gain);
    else if (to_step == -1 && from_step == 2)
        NAME(copy)(to, -1, from, 2, count, (REAL)gain);
    else
        NAME(copy)(to, to_step, from, from_step, count, (REAL)gain);
}

#undef PEAK_BITS
#undef REAL
#undef BITS
#undef NAME
