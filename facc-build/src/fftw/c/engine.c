/* The originals from which FACC makes adapters for an accelerator, as it would from any FFT. The layer calls them only at
   the sizes that the report gives to the accelerator. */
#include "plain.inc"

enum { MOST_ENGINE_RADIX = 13 };

static int has_small_factors(size_t n)
{
    for (size_t factor = 2; factor <= MOST_ENGINE_RADIX; factor++)
        while (n > 1 && n % factor == 0)
            n /= factor;
    return n == 1;
}

static void transform(float *z, size_t n, int sign)
{
    float work[6 * MOST_ENGINE_RADIX];
    if (has_small_factors(n))
        by_passes(z, n, sign, work);
}

void engine_complex(const float *in, float *out, int n, int sign)
{
    copy_numbers(out, in, 2 * (size_t)n);
    transform(out, (size_t)n, sign < 0 ? -1 : 1);
}

void engine_to_bins(const float *in, float *out, int n)
{
    copy_numbers(out, in, (size_t)n);
    transform(out, (size_t)n / 2, -1);
    pairs_to_bins(out, (size_t)n);
}

void engine_to_samples(const float *in, float *out, int n)
{
    bins_to_pairs(in, out, (size_t)n);
    transform(out, (size_t)n / 2, 1);
}

/* An adapter takes a real transform in place only from a function that has one array. */
void engine_to_bins_in_place(float *z, int n)
{
    transform(z, (size_t)n / 2, -1);
    pairs_to_bins(z, (size_t)n);
}

void engine_to_samples_in_place(float *z, int n)
{
    bins_to_pairs(z, z, (size_t)n);
    transform(z, (size_t)n / 2, 1);
}
