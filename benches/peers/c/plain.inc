/* A plain FFT of any length, for one precision: REAL and OF(name). */
typedef struct { REAL re, im; } OF(pair);
#define PAIR OF(pair)

/* Room for n points, for as many again, and for the roots of unity. */
static PAIR *OF(workspace)(int n) { return malloc(3 * sizeof(PAIR) * (size_t)n); }

static PAIR OF(times)(PAIR a, PAIR b) { return (PAIR){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

/* Joins transforms of `done` points, `radix` at a time. Point k of transform j is at k * (n / done) + j. */
static void OF(pass)(const PAIR *from, PAIR *to, const PAIR *roots, int n, int done, int radix)
{
    const int left = n / done / radix;
    for (int k = 0; k < done * radix; k++)
        for (int j = 0; j < left; j++) {
            const PAIR *parts = from + k % done * radix * left + j;
            PAIR sum = parts[0];
            for (int part = 1; part < radix; part++) {
                PAIR term = OF(times)(parts[part * left], roots[(long long)part * k * left % n]);
                sum.re += term.re, sum.im += term.im;
            }
            to[k * left + j] = sum;
        }
}

/* Transforms the first n points of a workspace forward, and tells where in it the bins are. */
static PAIR *OF(transform)(PAIR *work, int n)
{
    PAIR *from = work, *to = work + n, *roots = to + n;
    for (int k = 0; k < n; k++)
        roots[k] = (PAIR){cos(2 * M_PI * k / n), -sin(2 * M_PI * k / n)};
    for (int done = 1, radix = 2; done < n; done *= radix) {
        while (n / done % radix)
            radix++;
        OF(pass)(from, to, roots, n, done, radix);
        PAIR *spare = from;
        from = to, to = spare;
    }
    return from;
}

#undef PAIR
#undef REAL
#undef OF
