/* The complex DFT of any length, in place, with as much of it on the back end as that takes.

   A function that has `work` is followed by one that says how many numbers that must have. It returns whether it did without
   the plain FFT. */
#include "jobs.inc"
#include "plain.inc"

static int line_on_back_end(line_kind kind, size_t n, const number *in, number *out)
{
    (void)kind, (void)n, (void)in, (void)out;
    return line_on_engine(kind, n, in, out) || line_on_runtime(kind, n, in, out);
}

static size_t largest_factor(size_t n)
{
    while (least_factor(n) < n)
        n /= least_factor(n);
    return n;
}

static size_t convolution_length(size_t n)
{
    size_t length = 1;
    while (length < 2 * n - 1)
        length *= 2;
    return length;
}

static void clear_numbers(number *z, size_t count)
{
    for (size_t at = 0; at < count; at++)
        z[at] = 0;
}

static int dft(number *z, size_t n, int sign, number *work);

/* Bluestein's way: times a chirp, a convolution with its conjugate, and times the chirp again. */
static int by_convolution(number *z, size_t n, int sign, number *work)
{
    const size_t length = convolution_length(n);
    number *signal = work, *filter = work + 2 * length, *rest = work + 4 * length;
    clear_numbers(work, 4 * length);

    /* The chirp is kept in `z`. */
    for (size_t t = 0; t < n; t++) {
        number *tap = filter + 2 * t, *mirrored = filter + 2 * ((length - t) % length), chirp[2];
        put_root(chirp, (size_t)((unsigned long long)t * t % (2 * n)), 2 * n, sign);
        multiply(signal + 2 * t, z + 2 * t, chirp);
        copy_numbers(z + 2 * t, chirp, 2);
        tap[0] = mirrored[0] = chirp[0] / (number)length;
        tap[1] = mirrored[1] = -chirp[1] / (number)length;
    }

    int is_fast = dft(signal, length, -1, rest);
    is_fast &= dft(filter, length, -1, rest);
    for (size_t k = 0; k < length; k++)
        multiply(signal + 2 * k, signal + 2 * k, filter + 2 * k);
    is_fast &= dft(signal, length, 1, rest);

    for (size_t k = 0; k < n; k++)
        multiply(z + 2 * k, z + 2 * k, signal + 2 * k);
    return is_fast;
}

/* The runtime takes no more points than this. */
enum { MOST_AT_ONCE = 1 << 22 };

/* One pass leaves shorter transforms, each of which has every so many of the bins. */
static int by_parts(number *z, size_t n, int sign, number *work)
{
    const size_t parts = least_factor(n), each = n / parts;
    if (parts == 2)
        pass_of_two(z, n, n, sign);
    else
        pass(z, n, n, parts, sign, work);

    int is_fast = 1;
    for (size_t part = 0; part < parts; part++)
        is_fast &= dft(z + 2 * part * each, each, sign, work);

    copy_numbers(work, z, 2 * n);
    for (size_t part = 0; part < parts; part++)
        for (size_t k = 0; k < each; k++)
            copy_numbers(z + 2 * (k * parts + part), work + 2 * (part * each + k), 2);
    return is_fast;
}

static int dft(number *z, size_t n, int sign, number *work)
{
    if (n == 1 || line_on_back_end(sign < 0 ? FORWARD : BACKWARD, n, z, z))
        return 1;
    if (largest_factor(n) > MOST_RADIX)
        return by_convolution(z, n, sign, work);
    if (n > MOST_AT_ONCE)
        return by_parts(z, n, sign, work);
    by_passes(z, n, sign, work);
    return 0;
}

static size_t dft_work(size_t n)
{
    const size_t radix = largest_factor(n);
    if (radix > MOST_RADIX)
        return 4 * convolution_length(n) + dft_work(convolution_length(n));
    return n > MOST_AT_ONCE ? 2 * n : 6 * radix;
}
