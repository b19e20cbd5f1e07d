/* FACC's adapter for `sparing_rfft`, at line 81 of real.c.
 *
 * Found: A real DFT of `n` points, from `x` (double) to `bins` (double). With `report` = NULL, it
 * has scale 1 and the spectrum as its output (Re of bin 1 at 2 and on by 2; Im of bin 1 at 3 and on
 * by 2; bin 0 at 0; bin N/2 at N; nothing at 1; nothing at N+1).
 *
 * Sizes: powers of two from 16 to 65536.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

void sparing_rfft(const double *x, double *bins, int n, void *report);
FACC_COUNTER(facc_calls, "real", "sparing_rfft");
/* For real samples, `points` counts pairs. */

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 32768 && facc_power_of_two(points);
}

static const facc_packing facc_packing_0 = {{2, 2}, 4, {
    {0, {0, 2}, 2, FACC_INNER, FACC_RE, 1.0},
    {0, {0, 3}, 2, FACC_INNER, FACC_IM, 1.0},
    {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1.0},
    {0, {2, 0}, 0, FACC_LAST, FACC_RE, 1.0},
}};

FACC_INLINE facc_dft facc_job(size_t points, const double *x, const double *bins)
{
    facc_dft job = {
        .n = 2 * points,
        .sign = -1,
        .range = 900,
        .scale = 1.0,
        .input = {x, NULL, 1, FACC_F64, FACC_NATURAL},
        .output = {bins, NULL, 1, FACC_F64, FACC_NATURAL},
        .packing = &facc_packing_0,
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const double *x, double *bins, int n, void *report)
{
    if (!facc_aligned(x, 8)
        || !facc_aligned(bins, 8)
        || !facc_apart(x, 16 * points, bins, 16 * points + 16)
        || report)
        return 0;
    facc_dft job = facc_job(points, x, bins);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const double *x, double *bins, int n, void *report)
{
    size_t points = facc_from_reals(n);
    return facc_verified(points) && facc_fast(points, x, bins, n, report);
}

void facc_facc_tests_b1b500e6_sparing_rfft(const double *x, double *bins, int n, void *report)
{
    int done = facc_take(x, bins, n, report);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        sparing_rfft(x, bins, n, report);
}
