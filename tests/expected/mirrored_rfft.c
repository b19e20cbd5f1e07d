/* FACC's adapter for `mirrored_rfft`, at line 60 of real.c.
 *
 * Found: A real DFT of `n` points, from `x` (double) to `re` and `im` (split double). It has scale
 * 1 and the spectrum as its output (Re of bin 1 at 1 of the first and on by 1; Im of bin 1 at 1 of
 * the second and on by 1; Re of bin 1 at N-1 of the first and on by -1; Im of bin 1 times -1 at N-1
 * of the second and on by -1; bin 0 at 0 of the first; bin N/2 at N/2 of the first; nothing at 0 of
 * the second; nothing at N/2 of the second).
 *
 * Sizes: powers of two from 16 to 65536.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

void mirrored_rfft(const double *x, double *re, double *im, int n);
FACC_COUNTER(facc_calls, "real", "mirrored_rfft");
/* `points` counts pairs of samples. */

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 32768 && facc_power_of_two(points);
}

FACC_INLINE facc_real_dft facc_job(size_t points, const double *x, const double *re,
    const double *im)
{
    facc_real_dft job = {
        .n = points,
        .sign = -1,
        .scale = 1.0,
        .scalar = FACC_F64,
        .samples = x,
        .count = 8,
        .slots = {
            {re + 1, 1, FACC_INNER, FACC_RE, 1.0},
            {im + 1, 1, FACC_INNER, FACC_IM, 1.0},
            {re + 2 * points - 1, -1, FACC_INNER, FACC_RE, 1.0},
            {im + 2 * points - 1, -1, FACC_INNER, FACC_IM, -1.0},
            {re, 0, FACC_FIRST, FACC_RE, 1.0},
            {re + points, 0, FACC_LAST, FACC_RE, 1.0},
            {im, 0, FACC_FIRST, FACC_IM, 0.0},
            {im + points, 0, FACC_FIRST, FACC_IM, 0.0},
        },
        .range = 900,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const double *x, double *re, double *im, int n)
{
    if (!facc_aligned(x, 8)
        || !facc_aligned(re, 8)
        || !facc_aligned(im, 8)
        || !facc_apart(x, 16 * points, re, 16 * points)
        || !facc_apart(x, 16 * points, im, 16 * points)
        || !facc_apart(re, 16 * points, im, 16 * points))
        return 0;
    facc_real_dft job = facc_job(points, x, re, im);
    return facc_run_real(&job);
}

void facc_facc_tests_9da52d0b_mirrored_rfft(const double *x, double *re, double *im, int n)
{
    size_t points = facc_from_reals(n);
    int done = facc_verified(points) && facc_fast(points, x, re, im, n);
    FACC_COUNT(facc_calls, done);
    if (!done)
        mirrored_rfft(x, re, im, n);
}
