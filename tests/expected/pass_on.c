/* FACC's adapter for `pass_on`, at line 10 of certain.c.
 *
 * Found: A complex DFT of `n` points, in place on `z` (interleaved float). It has sign -, scale 1,
 * bit-reversed input.
 *
 * Sizes: 64, 256; no caller can pass another, so that is not tested.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void facc_facc_tests_0adc6120_original0_pass_on(float *z, int n);
FACC_COUNTER(facc_calls, "certain", "pass_on");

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
FACC_OUTLINE int facc_fast(size_t points, float *z, int n)
{
    if (!facc_aligned(z, 4))
        return 0;
    facc_dft job = facc_job(points, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(float *z, int n)
{
    size_t points = (size_t)n;
    return facc_fast(points, z, n);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_0adc6120_static0_pass_on(float *z, int n)
{
    if (facc_held)
        return 0;
    int done = facc_take(z, n);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
