/* FACC's adapter for `forgetful_fft`, at line 13 of remembered.c.
 *
 * Found: A complex DFT of `n` points, from `in` (interleaved float) to `out` (interleaved float).
 * It has sign -, scale 1.
 *
 * Sizes: powers of two from 16 to 1024.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls; its private state changes no
 * result. Any other size, flag, overlap or null pointer, and samples that are not finite or are
 * beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void forgetful_fft(const float *in, float *out, int n);
FACC_COUNTER(facc_calls, "remembered", "forgetful_fft");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 16 && points <= 1024 && facc_power_of_two(points);
}

FACC_INLINE facc_dft facc_job(size_t points, const float *in, const float *out)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {in, in + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {out, out + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const float *in, float *out, int n)
{
    int aliased = out == in;
    if (!facc_aligned(in, 4)
        || !facc_aligned(out, 4)
        || !(aliased || facc_apart(in, 8 * points, out, 8 * points)))
        return 0;
    facc_dft job = facc_job(points, in, out);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const float *in, float *out, int n)
{
    size_t points = (size_t)n;
    return facc_verified(points) && facc_fast(points, in, out, n);
}

void facc_facc_tests_8ad78130_forgetful_fft(const float *in, float *out, int n)
{
    int done = facc_take(in, out, n);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        forgetful_fft(in, out, n);
}
