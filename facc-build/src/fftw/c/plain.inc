/* A plain FFT of any length, in place, with no tables and no heap. It runs only what the runtime does not take. */
#include <math.h>

#include "precision.h"

/* A pass takes time in proportion to its radix, so a length with a larger prime factor becomes a convolution. */
enum { MOST_RADIX = 255 };

static size_t least_factor(size_t n)
{
    for (size_t factor = 2; factor <= n / factor; factor++)
        if (n % factor == 0)
            return factor;
    return n;
}

/* Writes exp(sign * 2 pi i k / n), for k below n. The angle is as near to zero as it goes. */
static void put_root(number *root, size_t k, size_t n, int sign)
{
    const number turns = k > n / 2 ? -(number)(n - k) / (number)n : (number)k / (number)n;
    const number angle = (number)sign * turns * (number)6.283185307179586476925;
    root[0] = COSINE(angle);
    root[1] = SINE(angle);
}

/* The product may be written over a factor. */
static void multiply(number *product, const number *a, const number *b)
{
    const number re = a[0] * b[0] - a[1] * b[1], im = a[0] * b[1] + a[1] * b[0];
    product[0] = re;
    product[1] = im;
}

/* One pass of decimation in frequency, on each block of `span` points. */
static void pass_of_two(number *z, size_t n, size_t span, int sign)
{
    for (size_t t = 0; t < span / 2; t++) {
        number twiddle[2];
        put_root(twiddle, t, span, sign);
        for (size_t start = t; start < n; start += span) {
            number *a = z + 2 * start, *b = a + span;
            const number difference[2] = {a[0] - b[0], a[1] - b[1]};
            a[0] += b[0];
            a[1] += b[1];
            multiply(b, difference, twiddle);
        }
    }
}

/* The same for any radix. `work` has six numbers for each of its points. */
static void pass(number *z, size_t n, size_t span, size_t radix, int sign, number *work)
{
    const size_t gap = span / radix;
    number *roots = work, *twiddles = work + 2 * radix, *given = work + 4 * radix;
    for (size_t k = 0; k < radix; k++)
        put_root(roots + 2 * k, k, radix, sign);

    for (size_t t = 0; t < gap; t++) {
        for (size_t k = 0; k < radix; k++)
            put_root(twiddles + 2 * k, t * k, span, sign);

        for (size_t start = t; start < n; start += span) {
            for (size_t j = 0; j < radix; j++) {
                given[2 * j] = z[2 * (start + j * gap)];
                given[2 * j + 1] = z[2 * (start + j * gap) + 1];
            }
            for (size_t k = 0; k < radix; k++) {
                number sum[2] = {0, 0}, term[2];
                for (size_t j = 0; j < radix; j++) {
                    multiply(term, given + 2 * j, roots + 2 * (j * k % radix));
                    sum[0] += term[0];
                    sum[1] += term[1];
                }
                multiply(z + 2 * (start + k * gap), sum, twiddles + 2 * k);
            }
        }
    }
}

/* Where the passes leave a bin: its digits are reversed. */
static size_t place_of(size_t bin, size_t n)
{
    size_t place = 0;
    for (; n % 2 == 0; bin /= 2) {
        n /= 2;
        place += bin % 2 * n;
    }
    while (n > 1) {
        const size_t radix = least_factor(n);
        n /= radix;
        place += bin % radix * n;
        bin /= radix;
    }
    return place;
}

/* Each cycle of the permutation is turned once, from its least member. */
static void sort_bins(number *z, size_t n)
{
    for (size_t first = 1; first < n; first++) {
        size_t at = place_of(first, n);
        while (at > first)
            at = place_of(at, n);
        if (at < first)
            continue;

        const number re = z[2 * first], im = z[2 * first + 1];
        for (size_t next; (next = place_of(at, n)) != first; at = next) {
            z[2 * at] = z[2 * next];
            z[2 * at + 1] = z[2 * next + 1];
        }
        z[2 * at] = re;
        z[2 * at + 1] = im;
    }
}

/* `work` has six numbers for each point of the largest odd prime factor of n. */
static void by_passes(number *z, size_t n, int sign, number *work)
{
    for (size_t span = n; span > 1; span /= least_factor(span))
        if (span % 2 == 0)
            pass_of_two(z, n, span, sign);
        else
            pass(z, n, span, least_factor(span), sign, work);
    sort_bins(z, n);
}

/* Between the transform of `half` pairs and the inner bins of their samples. */
static void untangle(number *z, size_t half, int sign, number gain)
{
    for (size_t k = 1; 2 * k <= half; k++) {
        number *a = z + 2 * k, *b = z + 2 * (half - k), root[2], odd[2];
        put_root(root, k, 2 * half, 1);

        const number turn[2] = {-root[1], (number)sign * root[0]};
        const number even[2] = {a[0] + b[0], a[1] - b[1]}, difference[2] = {a[0] - b[0], a[1] + b[1]};
        multiply(odd, difference, turn);
        a[0] = gain * (even[0] + odd[0]);
        a[1] = gain * (even[1] + odd[1]);
        b[0] = gain * (even[0] - odd[0]);
        b[1] = gain * (odd[1] - even[1]);
    }
}

/* An even number of real samples is transformed as half as many pairs. This makes their bins from that transform. */
static void pairs_to_bins(number *z, size_t n)
{
    untangle(z, n / 2, -1, (number)0.5);
    z[n] = z[0] - z[1];
    z[0] += z[1];
    z[1] = z[n + 1] = 0;
}

/* And this makes the pairs whose inverse transform is the samples. */
static void bins_to_pairs(const number *bins, number *z, size_t n)
{
    const number first = bins[0], last = bins[n];
    for (size_t at = 2; at < n; at++)
        z[at] = bins[at];
    z[0] = first + last;
    z[1] = first - last;
    untangle(z, n / 2, 1, 1);
}

static void copy_numbers(number *to, const number *from, size_t count)
{
    for (size_t at = 0; at < count; at++)
        to[at] = from[at];
}
