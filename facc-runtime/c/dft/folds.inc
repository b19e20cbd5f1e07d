/* The loops of passes.c that serve the DFT's relatives, for one precision: REAL and NAME. */

#define NUMBERS (32 / sizeof(REAL))
#ifdef __AVX2__
typedef REAL NAME(wide) __attribute__((vector_size(32), aligned(sizeof(REAL)), may_alias));
#define WIDE(at) (*(NAME(wide) *)(at))
#define IN_TURN(a, b) NAME(woven)((NAME(wide)){0} + (REAL)(a), (NAME(wide)){0} + (REAL)(b))
#endif

static void NAME(turn)(void *output, const void *input, const void *factors, size_t n, int sign, double a, double b)
{
    REAL *to = output;
    const REAL *from = input, *table = factors;
    size_t i = 0;
#ifdef __AVX2__
    for (const NAME(wide) across = IN_TURN(sign, -sign), gains = IN_TURN(a, b); i + NUMBERS <= 2 * n; i += NUMBERS) {
        const NAME(wide) z = WIDE(from + i), w = WIDE(table + i);
        WIDE(to + i) = gains * (NAME(reals)(w) * z + across * NAME(imaginaries)(w) * NAME(swapped)(z));
    }
#endif
    for (; i < 2 * n; i += 2) {
        const REAL x = from[i], y = from[i + 1], c = table[i], s = (REAL)-sign * table[i + 1];
        to[i] = (REAL)a * (c * x - s * y), to[i + 1] = (REAL)b * (c * y + s * x);
    }
}

static void NAME(weave)(void *output, const void *input, size_t n, double b)
{
    REAL *restrict to = output;
    const REAL *restrict from = input;
    size_t i = 0;
#ifdef __AVX2__
    for (; i + NUMBERS <= 2 * n; i += NUMBERS)
        WIDE(to + i) = NAME(woven)(WIDE(from + i), (REAL)b * NAME(backwards)(WIDE(from + 2 * n - NUMBERS - i)));
#endif
    for (; i < 2 * n; i += 2)
        to[i] = from[i], to[i + 1] = (REAL)b * from[2 * n - 1 - i];
}

static void NAME(deal)(void *rising, void *falling, const void *input, size_t n, double b)
{
    REAL *up = rising, *down = falling;
    const REAL *restrict pairs = input;
    size_t k = 0;
#ifdef __AVX2__
    for (NAME(wide) re, im; k + NUMBERS <= n; k += NUMBERS) {
        wide_unzip((char *)&re, (char *)&im, (const char *)(pairs + 2 * k), 32, sizeof(REAL), 1);
        WIDE(up + k) = re, WIDE(down + 1 - NUMBERS - k) = (REAL)b * NAME(mirrored)(im);
    }
#endif
    for (; k < n; k++)
        up[k] = pairs[2 * k], *(down - k) = (REAL)b * pairs[2 * k + 1];
}

static void NAME(collect)(void *output, const void *rising, const void *falling, size_t n, double b)
{
    REAL *restrict pairs = output;
    const REAL *up = rising, *down = falling;
    size_t k = 0;
#ifdef __AVX2__
    for (uint32_t peak; k + NUMBERS <= n; k += NUMBERS) {
        const NAME(wide) im = (REAL)b * NAME(mirrored)(WIDE(down + 1 - NUMBERS - k));
        wide_zip((char *)(pairs + 2 * k), (const char *)(up + k), (const char *)&im, 32, sizeof(REAL), 0, &peak);
    }
#endif
    for (; k < n; k++)
        pairs[2 * k] = up[k], pairs[2 * k + 1] = (REAL)b * *(down - k);
}

static void NAME(mix)(void *output, const void *rising, const void *falling, size_t count, double a, double b)
{
    REAL *restrict to = output;
    const REAL *up = rising, *down = falling;
    size_t k = 0;
#ifdef __AVX2__
    for (; k + NUMBERS <= count; k += NUMBERS)
        WIDE(to + k) = (REAL)a * WIDE(up + k) + (REAL)b * NAME(mirrored)(WIDE(down + 1 - NUMBERS - k));
#endif
    for (; k < count; k++)
        to[k] = (REAL)a * up[k] + (REAL)b * *(down - k);
}

static void NAME(weigh)(void *output, const void *input, const void *table, size_t n, size_t parts)
{
    REAL *to = output;
    const REAL *from = input, *restrict weights = table;
    if (parts == 1)
        for (size_t k = 0; k < n; k++)
            to[k] = weights[k] * from[k];
    else
        for (size_t k = 0; k < n; k++) {
            const REAL re = from[2 * k], im = from[2 * k + 1];
            to[2 * k] = weights[k] * re, to[2 * k + 1] = weights[k] * im;
        }
}

#undef NUMBERS
#undef WIDE
#undef IN_TURN
