/* FACC's adapter for lines 166 to 174 of regions.c, in `listed`.
 *
 * Found: A complex DFT of 2048 points, from `rows` (doubles 1 and 2 of each 3) to `re` and `im`
 * (split double). It has sign -, scale 1.
 *
 * Sizes: 2048; no caller can pass another, so that is not tested.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

int facc_facc_tests_30dfd543_region0_listed_0(double *rows_, double *re, double *im, int arg3,
    void *arg4);
FACC_INLINE int facc_original(double *rows_, double *re, double *im, int arg3, void *arg4)
{
    return facc_facc_tests_30dfd543_region0_listed_0(rows_, re, im, arg3, arg4);
}
FACC_COUNTER(facc_calls, "regions", "listed");

FACC_INLINE facc_dft facc_job(size_t points, const double *rows_, const double *re,
    const double *im)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 900,
        .scale = 1.0,
        .input = {rows_ + 1, rows_ + 2, 3, FACC_F64, FACC_NATURAL},
        .output = {re, im, 1, FACC_F64, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int *result, size_t points, double *rows_, double *re, double *im,
    int arg3, void *arg4)
{
    if (!facc_aligned(rows_, 8)
        || !facc_aligned(re, 8)
        || !facc_aligned(im, 8)
        || !facc_apart(rows_, 24 * points, re, 8 * points)
        || !facc_apart(rows_, 24 * points, im, 8 * points)
        || !facc_apart(re, 8 * points, im, 8 * points))
        return 0;
    facc_dft job = facc_job(points, rows_, re, im);
    if (!facc_run(&job)) {
        return 0;
    }
    FACC_FIELD(int, arg4, 0) = (int)(points);
    *result = 0;
    return 1;
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int *result, double *rows_, double *re, double *im, int arg3,
    void *arg4)
{
    if (!arg4)
        return 0;
    size_t points = (size_t)arg3;
    return facc_fast(result, points, rows_, re, im, arg3, arg4);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_30dfd543_region0_listed_0_fast(int *result, double *rows_, double *re,
    double *im, int arg3, void *arg4)
{
    if (facc_held)
        return 0;
    int done = facc_take(result, rows_, re, im, arg3, arg4);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
