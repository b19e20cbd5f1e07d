/* FACC's adapter for `hann_rfft`, at line 66 of lapped.c.
 *
 * Found: A real DFT of `n` points, from `x` (float) to `bins` (float). It has scale 1 and the
 * spectrum as its output (Re of bin 1 at 2 and on by 2; Im of bin 1 at 3 and on by 2; bin 0 at 0;
 * bin N/2 at N; nothing at 1; nothing at N+1), a window on its input.
 *
 * Sizes: powers of two from 32 to 2048.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is that transform; and this
 * file agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap
 * or null pointer, and samples that are not finite or are beyond 2^80 either way, go to the
 * original.
 */
#include "facc.h"
#include "hann_rfft.adapter.h"

void hann_rfft(const float *x, float *bins, int n);
FACC_COUNTER(facc_calls, "lapped", "hann_rfft");
/* For real samples, `points` counts pairs. */

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 16 && points <= 1024 && facc_power_of_two(points);
}

static const facc_packing facc_packing_0 = {{2, 2}, 6, {
    {0, {0, 2}, 2, FACC_INNER, FACC_RE, 1.0},
    {0, {0, 3}, 2, FACC_INNER, FACC_IM, 1.0},
    {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1.0},
    {0, {2, 0}, 0, FACC_LAST, FACC_RE, 1.0},
    {0, {0, 1}, 0, FACC_FIRST, FACC_IM, 0.0},
    {0, {2, 1}, 0, FACC_FIRST, FACC_IM, 0.0},
}};

static const facc_relative facc_relative_0 = {FACC_DFT, {1.0, 1.0}, {0, 0}, 0};

FACC_INLINE facc_dft facc_job(size_t points, const float *x, const float *bins)
{
    facc_dft job = {
        .n = 2 * points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {x, NULL, 1, FACC_F32, FACC_NATURAL},
        .output = {bins, NULL, 1, FACC_F32, FACC_NATURAL},
        .packing = &facc_packing_0,
        .only_powers_of_two = 1,
        .relative = &facc_relative_0,
        .window = facc_weights_0(points),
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
    facc_dft job = facc_job(points, x, bins);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const float *x, float *bins, int n)
{
    size_t points = facc_from_reals(n);
    return facc_verified(points) && facc_fast(points, x, bins, n);
}

void facc_facc_tests_216e7c3c_hann_rfft(const float *x, float *bins, int n)
{
    int done = facc_take(x, bins, n);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        hann_rfft(x, bins, n);
}
