/* The DFT in long double: radix 2 for powers of two, and Bluestein's convolution for other lengths. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct { long double re, im; } wide;

/* `chirp` and `filter` are unused for a power of two, whose `length` is n. */
typedef struct {
    size_t n, length;
    wide *roots, *work, *chirp, *filter;
    wide memory[];
} reference;

const int reference_digits = LDBL_MANT_DIG;

static wide times(wide a, wide b) { return (wide){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
static wide conjugate(wide a) { return (wide){a.re, -a.im}; }

static wide root(size_t k, size_t n)
{
    const long double angle = 2 * acosl(-1) * ((long double)k - (2 * k > n ? n : 0)) / n;
    return (wide){cosl(angle), -sinl(angle)};
}

/* Forward, in place. */
static void radix2(const reference *plan, wide *z)
{
    const size_t n = plan->length;
    for (size_t k = 1, reversed = 0; k < n; k++) {
        size_t bit = n / 2;
        for (; reversed & bit; bit /= 2)
            reversed ^= bit;
        reversed |= bit;
        if (k < reversed) {
            const wide held = z[k];
            z[k] = z[reversed], z[reversed] = held;
        }
    }
    for (size_t half = 1, step = n / 2; half < n; half *= 2, step /= 2)
        for (wide *block = z; block < z + n; block += 2 * half)
            for (size_t k = 0; k < half; k++) {
                const wide a = block[k], b = times(block[half + k], plan->roots[k * step]);
                block[k] = (wide){a.re + b.re, a.im + b.im};
                block[half + k] = (wide){a.re - b.re, a.im - b.im};
            }
}

/* One block for `free`, or NULL. */
reference *reference_plan(size_t n)
{
    size_t length = n & (n - 1) ? 1 : n;
    while (length != n && length < 2 * n)
        length *= 2;
    reference *plan = calloc(1, sizeof *plan + 4 * length * sizeof(wide));
    if (!plan)
        return NULL;
    plan->n = n, plan->length = length;
    plan->roots = plan->memory, plan->work = plan->roots + length;
    plan->chirp = plan->work + length, plan->filter = plan->chirp + length;
    for (size_t k = 0; k < length / 2; k++)
        plan->roots[k] = root(k, length);
    if (length == n)
        return plan;
    for (size_t k = 0; k < n; k++) {
        const wide chirp = plan->chirp[k] = root(k * k % (2 * n), 2 * n);
        plan->filter[k] = plan->filter[(length - k) % length] = (wide){chirp.re / length, -chirp.im / length};
    }
    radix2(plan, plan->filter);
    return plan;
}

/* Transforms n interleaved points. Each number of the result is the sum of one in `high` and one in `low`. */
void reference_run(reference *plan, int sign, const double *input, double *high, double *low)
{
    const size_t n = plan->n, length = plan->length;
    wide *z = plan->work;
    /* A backward transform is a forward one between two conjugations. */
    for (size_t t = 0; t < length; t++)
        z[t] = t < n ? (wide){input[2 * t], -sign * input[2 * t + 1]} : (wide){0, 0};
    if (length != n) {
        for (size_t t = 0; t < n; t++)
            z[t] = times(z[t], plan->chirp[t]);
        radix2(plan, z);
        for (size_t k = 0; k < length; k++)
            z[k] = conjugate(times(z[k], plan->filter[k]));
    }
    radix2(plan, z);
    for (size_t k = 0; k < n; k++) {
        const wide bin = length == n ? z[k] : times(conjugate(z[k]), plan->chirp[k]);
        const long double parts[2] = {bin.re, -sign * bin.im};
        for (size_t part = 0; part < 2; part++) {
            high[2 * k + part] = (double)parts[part];
            low[2 * k + part] = (double)(parts[part] - high[2 * k + part]);
        }
    }
}
