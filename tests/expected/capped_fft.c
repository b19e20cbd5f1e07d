/* FACC's adapter for `capped_fft`, at line 21 of gains.c.
 *
 * Found: A complex DFT of 64 points, in place on `z` (interleaved float). With `gain` = 1, it has
 * sign -, scale 1. With `gain` = -1, it has sign -, scale -1.
 *
 * Sizes: 64.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void capped_fft(float *z, float gain);
FACC_COUNTER(facc_calls, "gains", "capped_fft");

FACC_INLINE int facc_verified(size_t points)
{
    return points == 64;
}

/* Which of the verified settings this is, or -1. */
FACC_INLINE int facc_mode(float gain)
{
    if (gain == 1.0)
        return 0;
    if (gain == -1.0)
        return 1;
    return -1;
}

FACC_INLINE facc_dft facc_job(size_t points, int mode, const float *z)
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
    if (mode == 1) {
        job.scale = -1.0;
    }
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int mode, size_t points, float *z, float gain)
{
    if (!facc_aligned(z, 4))
        return 0;
    facc_dft job = facc_job(points, mode, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(float *z, float gain)
{
    int mode = facc_mode(gain);
    if (mode < 0)
        return -1;
    size_t points = 64;
    return facc_verified(points) && facc_fast(mode, points, z, gain);
}

void facc_facc_tests_952944be_capped_fft(float *z, float gain)
{
    int done = facc_take(z, gain);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        capped_fft(z, gain);
}
