/* FACC's adapter for `shown_keyed_fft`, at line 27 of shown.c.
 *
 * Found: A complex DFT of 512 points, in place on `z` (interleaved float), as the example calls it.
 * With `n` = 512 and `key` = 1234, it has sign -, scale 1.
 *
 * Sizes: 512.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void shown_keyed_fft(float *z, int n, int key);
FACC_COUNTER(facc_calls, "shown", "shown_keyed_fft");

FACC_INLINE int facc_verified(size_t points)
{
    return points == 512;
}

/* Which of the verified settings this is, or -1. */
FACC_INLINE int facc_mode(int n, int key)
{
    if (n == 512 && key == 1234)
        return 0;
    return -1;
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
FACC_OUTLINE int facc_fast(size_t points, float *z, int n, int key)
{
    if (!facc_aligned(z, 4))
        return 0;
    facc_dft job = facc_job(points, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(float *z, int n, int key)
{
    int mode = facc_mode(n, key);
    if (mode < 0)
        return -1;
    size_t points = 512;
    return facc_verified(points) && facc_fast(points, z, n, key);
}

void facc_facc_tests_070b5e7f_shown_keyed_fft(float *z, int n, int key)
{
    int done = facc_take(z, n, key);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        shown_keyed_fft(z, n, key);
}
