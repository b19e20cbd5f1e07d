/* FACC's adapter for `q15_rfft`, at line 48 of integers.c.
 *
 * Found: A real DFT of `n` points, from `x` (short) to `bins` (short). It has scale 1/N and the
 * spectrum as its output (Re of bin 1 at 2 and on by 2; Im of bin 1 at 3 and on by 2; bin 0 at 0;
 * bin N/2 at N; nothing at 1; nothing at N+1).
 *
 * Sizes: powers of two from 16 to 32768.
 *
 * Checked: samples steer nothing but clamps; it is the DFT but for its last bits; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are loud enough to overflow the original, go to the original.
 */
#include "facc.h"

void q15_rfft(const void *x, void *bins, int n);
FACC_COUNTER(facc_calls, "integers", "q15_rfft");
/* For real samples, `points` counts pairs. */

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 16384 && facc_power_of_two(points);
}

static const facc_headroom facc_headroom_0 = {31783, 31783};

static const facc_packing facc_packing_0 = {{2, 2}, 6, {
    {0, {0, 2}, 2, FACC_INNER, FACC_RE, 1.0},
    {0, {0, 3}, 2, FACC_INNER, FACC_IM, 1.0},
    {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1.0},
    {0, {2, 0}, 0, FACC_LAST, FACC_RE, 1.0},
    {0, {0, 1}, 0, FACC_FIRST, FACC_IM, 0.0},
    {0, {2, 1}, 0, FACC_FIRST, FACC_IM, 0.0},
}};

FACC_INLINE facc_dft facc_job(size_t points, const short *x, const short *bins)
{
    facc_dft job = {
        .n = 2 * points,
        .sign = -1,
        .range = 40,
        .scale = 1.0 / (double)(2 * points),
        .input = {x, NULL, 1, FACC_I16, FACC_NATURAL},
        .output = {bins, NULL, 1, FACC_I16, FACC_NATURAL},
        .packing = &facc_packing_0,
        .headroom = &facc_headroom_0,
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const void *x, void *bins, int n)
{
    if (!facc_aligned(x, 2)
        || !facc_aligned(bins, 2)
        || !facc_apart(x, 4 * points, bins, 4 * points + 4))
        return 0;
    facc_dft job = facc_job(points, x, bins);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const void *x, void *bins, int n)
{
    size_t points = facc_from_reals(n);
    return facc_verified(points) && facc_fast(points, x, bins, n);
}

void facc_facc_tests_d86cb0d9_q15_rfft(const void *x, void *bins, int n)
{
    int done = facc_take(x, bins, n);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        q15_rfft(x, bins, n);
}
