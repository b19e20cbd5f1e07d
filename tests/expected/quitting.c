/* FACC's adapter for lines 58 to 67 of regions.c, in `quitting`.
 *
 * Found: A complex DFT of `n` points, in place on `re` and `im` (split float). With `sign` = -1, it
 * has sign -, scale 1.
 *
 * Sizes: powers of two from 8 to 256.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

int facc_facc_tests_30dfd543_region0_quitting_1(float *re, float *im, int n, int sign);
FACC_INLINE int facc_original(float *re, float *im, int n, int sign)
{
    return facc_facc_tests_30dfd543_region0_quitting_1(re, im, n, sign);
}
FACC_COUNTER(facc_calls, "regions", "quitting");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 256 && facc_power_of_two(points);
}

/* Which of the verified settings this is, or -1. */
FACC_INLINE int facc_mode(int sign)
{
    if (sign == -1)
        return 0;
    return -1;
}

FACC_INLINE facc_dft facc_job(size_t points, const float *re, const float *im)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {re, im, 1, FACC_F32, FACC_NATURAL},
        .output = {re, im, 1, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int *result, size_t points, float *re, float *im, int n, int sign)
{
    if (!facc_aligned(re, 4)
        || !facc_aligned(im, 4)
        || !facc_apart(re, 4 * points, im, 4 * points))
        return 0;
    facc_dft job = facc_job(points, re, im);
    *result = 0;
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int *result, float *re, float *im, int n, int sign)
{
    int mode = facc_mode(sign);
    if (mode < 0)
        return -1;
    size_t points = (size_t)n;
    return facc_verified(points) && facc_fast(result, points, re, im, n, sign);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_30dfd543_region0_quitting_1_fast(int *result, float *re, float *im, int n,
    int sign)
{
    if (facc_held)
        return 0;
    int done = facc_take(result, re, im, n, sign);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
