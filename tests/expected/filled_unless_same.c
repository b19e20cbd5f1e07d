/* FACC's adapter for `filled_unless_same`, at line 53 of unfilled.c.
 *
 * Found: A complex DFT of `n` points, from `in` (interleaved float) to `z` (interleaved float). It
 * has sign -, scale 1.
 *
 * Sizes: powers of two from 8 to 256.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void filled_unless_same(const float *in, float *z, int n, const float *done_);
FACC_COUNTER(facc_calls, "unfilled", "filled_unless_same");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 256 && facc_power_of_two(points);
}

FACC_INLINE facc_dft facc_job(size_t points, const float *in, const float *z)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {in, in + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const float *in, float *z, int n,
    const float *done_)
{
    int aliased = z == in;
    if (!facc_aligned(in, 4)
        || !facc_aligned(z, 4)
        || !facc_aligned(done_, 4)
        || !(aliased || facc_apart(in, 8 * points, z, 8 * points))
        || !facc_apart(in, 8 * points, done_, 1)
        || !facc_apart(z, 8 * points, done_, 1))
        return 0;
    facc_dft job = facc_job(points, in, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const float *in, float *z, int n, const float *done_)
{
    size_t points = (size_t)n;
    return facc_verified(points) && facc_fast(points, in, z, n, done_);
}

void facc_facc_tests_4014c0e9_filled_unless_same(const float *in, float *z, int n,
    const float *done_)
{
    int done = facc_take(in, z, n, done_);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        filled_unless_same(in, z, n, done_);
}
