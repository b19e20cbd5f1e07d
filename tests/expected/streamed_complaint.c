/* FACC's adapter for `streamed_complaint`, at line 28 of streamed.cpp.
 *
 * Found: A complex DFT of `n` points, in place on `z` (interleaved float). It has sign -, scale 1,
 * and returns 0.
 *
 * Sizes: powers of two from 8 to 256.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

int streamed_complaint(float *z, int n);
FACC_COUNTER(facc_calls, "streamed", "streamed_complaint");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 256 && facc_power_of_two(points);
}

FACC_INLINE facc_dft facc_job(size_t points, const float *z)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int *result, size_t points, float *z, int n)
{
    if (!facc_aligned(z, 4))
        return 0;
    facc_dft job = facc_job(points, z);
    *result = 0;
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int *result, float *z, int n)
{
    size_t points = (size_t)n;
    return facc_verified(points) && facc_fast(result, points, z, n);
}

int facc_facc_tests_a0816d57_streamed_complaint(float *z, int n)
{
    int result;
    int done = facc_take(&result, z, n);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0 ? result : streamed_complaint(z, n);
}
