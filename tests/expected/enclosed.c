/* FACC's adapter for lines 91 to 91 of locals.c, in `enclosed`.
 *
 * Found: A complex DFT of 32 points, in place on `z` (interleaved float). It has sign -, scale 1,
 * bit-reversed input.
 *
 * Sizes: 32.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

int facc_facc_tests_8f546d59_region0_enclosed_3(float *z);
FACC_INLINE int facc_original(float *z)
{
    return facc_facc_tests_8f546d59_region0_enclosed_3(z);
}
FACC_COUNTER(facc_calls, "hosts", "enclosed");

FACC_INLINE int facc_verified(size_t points)
{
    return points == 32;
}

FACC_INLINE facc_dft facc_job(size_t points, const float *z)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {z, z + 1, 2, FACC_F32, FACC_BIT_REVERSED},
        .output = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int *result, size_t points, float *z)
{
    if (!facc_aligned(z, 4))
        return 0;
    facc_dft job = facc_job(points, z);
    *result = 0;
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int *result, float *z)
{
    size_t points = 32;
    return facc_verified(points) && facc_fast(result, points, z);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_8f546d59_region0_enclosed_3_fast(int *result, float *z)
{
    if (facc_held)
        return 0;
    int done = facc_take(result, z);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
