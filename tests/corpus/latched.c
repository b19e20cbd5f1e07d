/* Caches that only save work, and state that looks like one but that a rare call changes for good. */
#include <stdlib.h>
#define REAL float
#include "radix2.h"

#define TRANSFORM(is_flipped) radix2(z, z + 1, 2, n, (is_flipped) ? 1 : -1)

// kept: distant_fft it depends on earlier calls
void distant_fft(float *z, int n)
{
    static int last, flipped;
    if (n == last + 3968)
        flipped = 1;
    last = n;
    TRANSFORM(flipped);
}

// kept: matching_fft it depends on earlier calls
void matching_fft(float *z, int n)
{
    static int last;
    TRANSFORM(n - 3968 == last);
    last = n;
}

// kept: copying_fft it depends on earlier calls
void copying_fft(float *z, int n)
{
    static int flipped;
    if (n % 211 == 0)
        flipped = n;
    TRANSFORM(flipped);
}

// kept: branchless_fft it depends on earlier calls
void branchless_fft(float *z, int n)
{
    static int state[2];
    state[0] = n;
    radix2(z, z + 1, 2, n, 2 * state[1] - 1);
    state[1] = n % 211 == 0;
}

// kept: neighbour_fft it depends on earlier calls
void neighbour_fft(float *z, int n)
{
    static struct { int n, flipped; } state;
    state.n = n;
    radix2(z, z + 1, 2, n, 2 * (&state.n)[1] - 1);
    (&state.n)[1] = n % 211 == 0;
}

static void set_all(int *signs, int n)
{
    for (int k = 0; k < n; k++)
        signs[k] = 1;
}

/* Each fills an array in a way that does not show where that ends. */
#define BESIDE_ARRAY(name, MEMBERS, FILL) \
    void name(float *z, int n) \
    { \
        static struct { MEMBERS } state; \
        if (n < 1 || n > 512) \
            return; \
        FILL; \
        radix2(z, z + 1, 2, n, (2 * state.flipped - 1) * state.signs[0]); \
        state.flipped = n % 211 == 0; \
    }

// kept: after_array_fft it depends on earlier calls
BESIDE_ARRAY(after_array_fft, int signs[512]; int flipped;, set_all((int *)&state, n))
// kept: before_arrays_fft it depends on earlier calls
BESIDE_ARRAY(before_arrays_fft, int flipped; int unused[3]; int signs[512];, set_all(state.signs, n))
// kept: cleared_fft it depends on earlier calls
BESIDE_ARRAY(cleared_fft, int signs[512]; int flipped;, (__builtin_memset(state.signs, 0, 4 * n), state.signs[0] = 1))

// kept: holding_fft it depends on earlier calls
void holding_fft(float *z, int n)
{
    static struct { int n, flipped; } *held;
    if (!held)
        held = calloc(1, sizeof *held);
    if (held->n != n) {
        held->n = n;
        held->flipped |= n % 211 == 0;
    }
    TRANSFORM(held->flipped);
}

// kept: first_fft it depends on earlier calls
void first_fft(float *z, int n)
{
    static int *signs;
    if (!signs) {
        int *made = malloc(sizeof *made);
        *made = n % 211 == 0;
        signs = made;
    }
    TRANSFORM(*signs);
}

// kept: small_fft the size of the call before changes its result
void small_fft(float *z, int n)
{
    static int last;
    TRANSFORM(last == 37);
    last = n;
}

static void fill_roots(float *roots, int n)
{
    for (int k = 0; k < n / 2; k++)
        roots[2 * k] = cos(2 * M_PI * k / n), roots[2 * k + 1] = -sin(2 * M_PI * k / n);
}

/* The result is in bit-reversed order. `roots` is a table for `most` points. */
static void passes(float *z, int n, const float *roots, int most)
{
    for (int span = n / 2; span > 0; span /= 2)
        for (int top = 0; top + 2 * span <= n; top += 2 * span)
            for (int k = 0; k < span; k++) {
                const float *w = roots + 2 * k * (most / (2 * span));
                float *a = z + 2 * (top + k), *b = a + 2 * span, x = a[0] - b[0], y = a[1] - b[1];
                a[0] += b[0], a[1] += b[1];
                b[0] = x * w[0] - y * w[1], b[1] = x * w[1] + y * w[0];
            }
}

// kept: trusting_fft the size of the call before changes its result
void trusting_fft(float *z, int n)
{
    static float *roots;
    static int most;
    if (n > most) {
        fill_roots(roots = realloc(roots, (n + 1) * sizeof *roots), n);
        most = n;
    }
    passes(z, n, roots, most);
}

// accelerated: growing_fft complex DFT
int growing_fft(float *z, int n)
{
    static float *roots;
    static int most;
    if (n < 2 || (n & (n - 1)))
        return -1;
    if (n > most) {
        fill_roots(roots = realloc(roots, n * sizeof *roots), n);
        most = n;
    }
    passes(z, n, roots, most);
    return 0;
}

// accelerated: keyed_fft complex DFT
void keyed_fft(float *z, int n)
{
    static struct { int n; float *roots; } cache;
    if (!cache.roots || cache.n != n) {
        free(cache.roots);
        cache.roots = malloc((n + 1) * sizeof *cache.roots);
        fill_roots(cache.roots, cache.n = n);
    }
    passes(z, cache.n, cache.roots, cache.n);
}

// accelerated: indexed_fft complex DFT
int indexed_fft(float *z, int n)
{
    static float *tables[32];
    int bits = 0;
    while (1 << bits < n)
        bits++;
    if (1 << bits != n)
        return -1;
    if (!tables[bits])
        fill_roots(tables[bits] = malloc(n * sizeof(float)), n);
    passes(z, n, tables[bits], n);
    return 0;
}
