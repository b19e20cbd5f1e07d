/* FACC's adapter for `bins_irfft`, at line 48 of real.c.
 *
 * Found: A real DFT of `n` points, from `bins` (float) to `x` (float). It has scale 1/N and the
 * spectrum as its input (Re of bin 1 at 2 and on by 2; Im of bin 1 at 3 and on by 2; bin 0 at 0;
 * bin N/2 at N; nothing at 1; nothing at N+1).
 *
 * Sizes: powers of two from 16 to 65536.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void bins_irfft(const float *bins, float *x, int n);
FACC_COUNTER(facc_calls, "real", "bins_irfft");
/* `points` counts pairs of samples. */

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 32768 && facc_power_of_two(points);
}

FACC_INLINE facc_real_dft facc_job(size_t points, const float *bins, const float *x)
{
    facc_real_dft job = {
        .n = points,
        .sign = 1,
        .scale = 0.5 / (double)points,
        .scalar = FACC_F32,
        .samples = x,
        .count = 6,
        .slots = {
            {bins + 2, 2, FACC_INNER, FACC_RE, 1.0},
            {bins + 3, 2, FACC_INNER, FACC_IM, 1.0},
            {bins, 0, FACC_FIRST, FACC_RE, 1.0},
            {bins + 2 * points, 0, FACC_LAST, FACC_RE, 1.0},
            {bins + 1, 0, FACC_FIRST, FACC_IM, 0.0},
            {bins + 2 * points + 1, 0, FACC_FIRST, FACC_IM, 0.0},
        },
        .range = 80,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const float *bins, float *x, int n)
{
    if (!facc_aligned(bins, 4)
        || !facc_aligned(x, 4)
        || !facc_apart(bins, 8 * points + 8, x, 8 * points))
        return 0;
    facc_real_dft job = facc_job(points, bins, x);
    return facc_run_real(&job);
}

void facc_facc_tests_9da52d0b_bins_irfft(const float *bins, float *x, int n)
{
    size_t points = facc_from_reals(n);
    int done = facc_verified(points) && facc_fast(points, bins, x, n);
    FACC_COUNT(facc_calls, done);
    if (!done)
        bins_irfft(bins, x, n);
}
