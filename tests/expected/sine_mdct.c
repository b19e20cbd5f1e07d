/* FACC's adapter for `sine_mdct`, at line 48 of lapped.c.
 *
 * Found: An MDCT of 2 `n` points, from `x` (float) to `bins` (float). It has scale 1, a window on
 * its input.
 *
 * Sizes: powers of two from 64 to 2048.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is that transform; and this
 * file agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap
 * or null pointer, and samples that are not finite or are beyond 2^80 either way, go to the
 * original.
 */
#include "facc.h"
#include "sine_mdct.adapter.h"

void sine_mdct(const float *x, float *bins, int n);
FACC_COUNTER(facc_calls, "lapped", "sine_mdct");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 32 && points <= 1024 && facc_power_of_two(points);
}

static const facc_relative facc_relative_0 = {FACC_MDCT, {1.0, 1.0}, {0, 0}, 0};

FACC_INLINE facc_dft facc_job(size_t points, const float *x, const float *bins)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 80,
        .scale = 1.0,
        .input = {x, NULL, 1, FACC_F32, FACC_NATURAL},
        .output = {bins, NULL, 1, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
        .relative = &facc_relative_0,
        .window = facc_weights_0(points),
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const float *x, float *bins, int n)
{
    int aliased = bins == x;
    if (!facc_aligned(x, 4)
        || !facc_aligned(bins, 4)
        || !(aliased || facc_apart(x, 8 * points, bins, 4 * points)))
        return 0;
    facc_dft job = facc_job(points, x, bins);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const float *x, float *bins, int n)
{
    size_t points = (size_t)n;
    return facc_verified(points) && facc_fast(points, x, bins, n);
}

void facc_facc_tests_216e7c3c_sine_mdct(const float *x, float *bins, int n)
{
    int done = facc_take(x, bins, n);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        sine_mdct(x, bins, n);
}
