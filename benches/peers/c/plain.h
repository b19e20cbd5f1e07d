/* A plain FFT of any length, for the originals that FACC replaces. Each of those is made for float and for double. */
#include <math.h>
#include <stdlib.h>

typedef struct { double re, im; } pair;

/* Room for n points, for as many again, and for the roots of unity. */
static pair *workspace(int n) { return malloc(3 * sizeof(pair) * (size_t)n); }

static pair times(pair a, pair b) { return (pair){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

/* Joins transforms of `done` points, `radix` at a time. Point k of transform j is at k * (n / done) + j. */
static void pass(const pair *from, pair *to, const pair *roots, int n, int done, int radix)
{
    const int left = n / done / radix;
    for (int k = 0; k < done * radix; k++)
        for (int j = 0; j < left; j++) {
            const pair *parts = from + k % done * radix * left + j;
            pair sum = parts[0];
            for (int part = 1; part < radix; part++) {
                pair term = times(parts[part * left], roots[(long long)part * k * left % n]);
                sum.re += term.re, sum.im += term.im;
            }
            to[k * left + j] = sum;
        }
}

/* Transforms the first n points of a workspace forward, and tells where in it the bins are. */
static pair *transform(pair *work, int n)
{
    pair *from = work, *to = work + n, *roots = to + n;
    for (int k = 0; k < n; k++)
        roots[k] = (pair){cos(2 * M_PI * k / n), -sin(2 * M_PI * k / n)};
    for (int done = 1, radix = 2; done < n; done *= radix) {
        while (n / done % radix)
            radix++;
        pass(from, to, roots, n, done, radix);
        pair *spare = from;
        from = to, to = spare;
    }
    return from;
}
