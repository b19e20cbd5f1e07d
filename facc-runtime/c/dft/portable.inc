/* The body of portable.c, for one precision: REAL and NAME. */

typedef struct { REAL re, im; } NAME(number);
#define NUMBER NAME(number)

FACC_INLINE NUMBER NAME(times)(NUMBER a, NUMBER b) { return (NUMBER){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
FACC_INLINE NUMBER NAME(plus)(NUMBER a, NUMBER b) { return (NUMBER){a.re + b.re, a.im + b.im}; }
FACC_INLINE NUMBER NAME(minus)(NUMBER a, NUMBER b) { return (NUMBER){a.re - b.re, a.im - b.im}; }

/* Splits `stride` interleaved transforms of radix * m points into radix * stride of m points. */
FACC_INLINE void NAME(pass)(NUMBER *restrict to, const NUMBER *restrict from, const NUMBER *roots, const int radix,
                            size_t m, size_t stride, REAL flip)
{
    const size_t gap = m * stride;
    NUMBER unit[LARGEST_RADIX], twiddle[LARGEST_RADIX], x[LARGEST_RADIX], y[LARGEST_RADIX];
    for (int j = 0; j < radix; j++)
        unit[j] = (NUMBER){roots[j * gap].re, flip * roots[j * gap].im};
    for (size_t p = 0; p < m; p++) {
        for (int j = 1; j < radix; j++)
            twiddle[j] = (NUMBER){roots[j * p * stride].re, flip * roots[j * p * stride].im};
        for (size_t q = 0; q < stride; q++) {
            for (int j = 0; j < radix; j++)
                x[j] = from[q + stride * p + j * gap];
            if (radix == 2) {
                y[0] = NAME(plus)(x[0], x[1]), y[1] = NAME(minus)(x[0], x[1]);
            } else if (radix == 4) {
                NUMBER a = NAME(plus)(x[0], x[2]), b = NAME(minus)(x[0], x[2]);
                NUMBER c = NAME(plus)(x[1], x[3]), d = NAME(minus)(x[1], x[3]);
                d = (NUMBER){flip * d.im, -flip * d.re};
                y[0] = NAME(plus)(a, c), y[1] = NAME(plus)(b, d);
                y[2] = NAME(minus)(a, c), y[3] = NAME(minus)(b, d);
            } else {
                for (int k = 0; k < radix; k++) {
                    y[k] = x[0];
                    for (int j = 1, at = k; j < radix; j++, at += at + k < radix ? k : k - radix)
                        y[k] = NAME(plus)(y[k], NAME(times)(x[j], unit[at]));
                }
            }
            to[q + stride * radix * p] = y[0];
            for (int k = 1; k < radix; k++)
                to[q + stride * (radix * p + k)] = NAME(times)(y[k], twiddle[k]);
        }
    }
}

static void NAME(run)(const void *state, int sign, const void *input, void *output, void *scratch)
{
    const stockham *s = state;
    const NUMBER *from = input;
    size_t m = s->n, stride = 1;
    if (s->count == 0)
        memcpy(output, input, sizeof *from);
    for (int i = 0; i < s->count; i++) {
        NUMBER *to = (s->count - i) % 2 ? output : scratch;
        m /= s->radix[i];
        switch (s->radix[i]) {
        case 2: NAME(pass)(to, from, s->roots, 2, m, stride, (REAL)-sign); break;
        case 3: NAME(pass)(to, from, s->roots, 3, m, stride, (REAL)-sign); break;
        case 4: NAME(pass)(to, from, s->roots, 4, m, stride, (REAL)-sign); break;
        default: NAME(pass)(to, from, s->roots, s->radix[i], m, stride, (REAL)-sign);
        }
        stride *= s->radix[i];
        from = to;
    }
}

#undef NUMBER
#undef REAL
#undef NAME
