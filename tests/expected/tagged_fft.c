/* FACC's adapter for `tagged_fft`, at line 25 of structs.c.
 *
 * Found: A complex DFT of `n` points, from `from` (floats 0 and 2 of each 3) to `to` (floats 0 and
 * 2 of each 3). It has sign +, scale 1/sqrt(N).
 *
 * Sizes: powers of two from 8 to 65536.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void tagged_fft(float *to, const float *from, long n);
FACC_COUNTER(facc_calls, "structs", "tagged_fft");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 65536 && facc_power_of_two(points);
}

FACC_INLINE facc_dft facc_job(size_t points, const float *to, const float *from)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .scale = 1.0 / facc_root(points),
        .input = {from, from + 2, 3, FACC_F32, FACC_NATURAL},
        .output = {to, to + 2, 3, FACC_F32, FACC_NATURAL},
        .range = 80,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, float *to, const float *from, long n)
{
    if (!facc_aligned(to, 4)
        || !facc_aligned(from, 4)
        || !facc_apart(to, 12 * points, from, 12 * points))
        return 0;
    facc_dft job = facc_job(points, to, from);
    return facc_run(&job);
}

void facc_facc_tests_5ed87747_tagged_fft(float *to, const float *from, long n)
{
    size_t points = (size_t)n;
    int done = facc_verified(points) && facc_fast(points, to, from, n);
    FACC_COUNT(facc_calls, done);
    if (!done)
        tagged_fft(to, from, n);
}
