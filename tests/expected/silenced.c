/* FACC's adapter for lines 102 to 106 of locals.c, in `silenced`.
 *
 * Found: A complex DFT of 32 points, from `x` (interleaved float) to `re` and `im` (split float).
 * It has sign +, scale 1.
 *
 * Sizes: 32.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

int facc_facc_tests_8f546d59_region0_silenced_1(const float *x, float *re, float *im);
FACC_INLINE int facc_original(const float *x, float *re, float *im)
{
    return facc_facc_tests_8f546d59_region0_silenced_1(x, re, im);
}
FACC_COUNTER(facc_calls, "hosts", "silenced");

FACC_INLINE int facc_verified(size_t points)
{
    return points == 32;
}

FACC_INLINE facc_dft facc_job(size_t points, const float *x, const float *re, const float *im)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 80,
        .scale = 1.0,
        .input = {x, x + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {re, im, 1, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int *result, size_t points, const float *x, float *re, float *im)
{
    if (!facc_aligned(x, 4)
        || !facc_aligned(re, 4)
        || !facc_aligned(im, 4)
        || !facc_apart(x, 8 * points, re, 4 * points)
        || !facc_apart(x, 8 * points, im, 4 * points)
        || !facc_apart(re, 4 * points, im, 4 * points))
        return 0;
    facc_dft job = facc_job(points, x, re, im);
    *result = 0;
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int *result, const float *x, float *re, float *im)
{
    size_t points = 32;
    return facc_verified(points) && facc_fast(result, points, x, re, im);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_8f546d59_region0_silenced_1_fast(int *result, const float *x, float *re,
    float *im)
{
    if (facc_held)
        return 0;
    int done = facc_take(result, x, re, im);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
