/* FACC's adapter for lines 31 to 47 of regions.c, in `frames_peak`.
 *
 * Found: A complex DFT of 128 points, in place on `re` and `im` (split double). It has sign -,
 * scale 1.
 *
 * Sizes: 128.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

int facc_facc_tests_30dfd543_region0_frames_peak_6(double *re, double *im);
FACC_INLINE int facc_original(double *re, double *im)
{
    return facc_facc_tests_30dfd543_region0_frames_peak_6(re, im);
}
FACC_COUNTER(facc_calls, "regions", "frames_peak");

FACC_INLINE int facc_verified(size_t points)
{
    return points == 128;
}

FACC_INLINE facc_dft facc_job(size_t points, const double *re, const double *im)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 900,
        .scale = 1.0,
        .input = {re, im, 1, FACC_F64, FACC_NATURAL},
        .output = {re, im, 1, FACC_F64, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int *result, size_t points, double *re, double *im)
{
    if (!facc_aligned(re, 8)
        || !facc_aligned(im, 8)
        || !facc_apart(re, 8 * points, im, 8 * points))
        return 0;
    facc_dft job = facc_job(points, re, im);
    *result = 0;
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int *result, double *re, double *im)
{
    size_t points = 128;
    return facc_verified(points) && facc_fast(result, points, re, im);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_30dfd543_region0_frames_peak_6_fast(int *result, double *re, double *im)
{
    if (facc_held)
        return 0;
    int done = facc_take(result, re, im);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
