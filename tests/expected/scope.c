/* FACC's adapter for lines 128 to 134 of regions.c, in `scope`.
 *
 * Found: A complex DFT of 256 points, in place on `scope_re` and `scope_im` (split float). It has
 * sign -, scale 1.
 *
 * Sizes: 256.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

int facc_facc_tests_30dfd543_region0_scope_0(float *scope_re, float *scope_im);
FACC_INLINE int facc_original(float *scope_re, float *scope_im)
{
    return facc_facc_tests_30dfd543_region0_scope_0(scope_re, scope_im);
}
FACC_COUNTER(facc_calls, "regions", "scope");

FACC_INLINE int facc_verified(size_t points)
{
    return points == 256;
}

FACC_INLINE facc_dft facc_job(size_t points, const float *scope_re, const float *scope_im)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {scope_re, scope_im, 1, FACC_F32, FACC_NATURAL},
        .output = {scope_re, scope_im, 1, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int *result, size_t points, float *scope_re, float *scope_im)
{
    if (!facc_aligned(scope_re, 4)
        || !facc_aligned(scope_im, 4)
        || !facc_apart(scope_re, 4 * points, scope_im, 4 * points))
        return 0;
    facc_dft job = facc_job(points, scope_re, scope_im);
    *result = 0;
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int *result, float *scope_re, float *scope_im)
{
    size_t points = 256;
    return facc_verified(points) && facc_fast(result, points, scope_re, scope_im);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_30dfd543_region0_scope_0_fast(int *result, float *scope_re,
    float *scope_im)
{
    if (facc_held)
        return 0;
    int done = facc_take(result, scope_re, scope_im);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
