/* FACC's adapter for `unlisted_rfft`, at line 69 of real.c.
 *
 * Found: A real DFT of `n` points, from `x` (float) to `y` (float). It has scale 1 and the spectrum
 * as its output (Re of bin 1 at N-1 and on by -1; Im of bin 1 times -2 at 0 and on by 1; bin 0
 * times -1 at N/2; bin N/2 times 0.5 at N/2-1).
 *
 * Sizes: powers of two from 16 to 65536.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void unlisted_rfft(const float *x, float *y, int n);
FACC_COUNTER(facc_calls, "real", "unlisted_rfft");
/* `points` counts pairs of samples. */

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 32768 && facc_power_of_two(points);
}

FACC_INLINE facc_real_dft facc_job(size_t points, const float *x, const float *y)
{
    facc_real_dft job = {
        .n = points,
        .sign = -1,
        .scale = 1.0,
        .scalar = FACC_F32,
        .samples = x,
        .count = 4,
        .slots = {
            {y + 2 * points - 1, -1, FACC_INNER, FACC_RE, 1.0},
            {y, 1, FACC_INNER, FACC_IM, -2.0},
            {y + points, 0, FACC_FIRST, FACC_RE, -1.0},
            {y + points - 1, 0, FACC_LAST, FACC_RE, 0.5},
        },
        .range = 80,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const float *x, float *y, int n)
{
    int aliased = y == x;
    if (!facc_aligned(x, 4)
        || !facc_aligned(y, 4)
        || !(aliased || facc_apart(x, 8 * points, y, 8 * points)))
        return 0;
    facc_real_dft job = facc_job(points, x, y);
    return facc_run_real(&job);
}

void facc_facc_tests_9da52d0b_unlisted_rfft(const float *x, float *y, int n)
{
    size_t points = facc_from_reals(n);
    int done = facc_verified(points) && facc_fast(points, x, y, n);
    FACC_COUNT(facc_calls, done);
    if (!done)
        unlisted_rfft(x, y, n);
}
