/* FACC's adapter for `bins_rfft`, at line 21 of real.c.
 *
 * Found: A real DFT of `n` points, from `x` (float) to `bins` (float). It has scale 1 and the
 * spectrum as its output (Re of bin 1 at 2 and on by 2; Im of bin 1 at 3 and on by 2; bin 0 at 0;
 * bin N/2 at N; nothing at 1; nothing at N+1).
 *
 * Sizes: powers of two from 16 to 65536, and 400.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void bins_rfft(const float *x, float *bins, int n);
FACC_COUNTER(facc_calls, "real", "bins_rfft");
/* `points` counts pairs of samples. */

FACC_INLINE int facc_verified(size_t points)
{
    switch (points) {
    case 200:
        return 1;
    }
    return points >= 8 && points <= 32768 && facc_power_of_two(points);
}

FACC_INLINE facc_real_dft facc_job(size_t points, const float *x, const float *bins)
{
    facc_real_dft job = {
        .n = points,
        .sign = -1,
        .scale = 1.0,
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
FACC_OUTLINE int facc_fast(size_t points, const float *x, float *bins, int n)
{
    if (!facc_aligned(x, 4)
        || !facc_aligned(bins, 4)
        || !facc_apart(x, 8 * points, bins, 8 * points + 8))
        return 0;
    facc_real_dft job = facc_job(points, x, bins);
    return facc_run_real(&job);
}

void facc_facc_tests_9da52d0b_bins_rfft(const float *x, float *bins, int n)
{
    size_t points = facc_from_reals(n);
    int done = facc_verified(points) && facc_fast(points, x, bins, n);
    FACC_COUNT(facc_calls, done);
    if (!done)
        bins_rfft(x, bins, n);
}
