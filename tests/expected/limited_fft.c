/* FACC's adapter for `limited_fft`, at line 42 of integers.c.
 *
 * Found: A complex DFT of `n` points, in place on `z` (interleaved short). It has sign -, scale
 * 1/N, bit-reversed output.
 *
 * Sizes: powers of two from 32 to 16384.
 *
 * Checked: samples steer nothing but clamps; it is the DFT but for its last bits; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are loud enough to overflow the original, go to the original.
 */
#include "facc.h"

void limited_fft(void *z, int n);
FACC_COUNTER(facc_calls, "integers", "limited_fft");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 32 && points <= 16384 && facc_power_of_two(points);
}

static const facc_headroom facc_headroom_0 = {7864, 23592};

FACC_INLINE facc_dft facc_job(size_t points, const short *z)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 40,
        .scale = 1.0 / (double)points,
        .input = {z, z + 1, 2, FACC_I16, FACC_NATURAL},
        .output = {z, z + 1, 2, FACC_I16, FACC_BIT_REVERSED},
        .headroom = &facc_headroom_0,
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, void *z, int n)
{
    if (!facc_aligned(z, 2))
        return 0;
    facc_dft job = facc_job(points, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(void *z, int n)
{
    size_t points = (size_t)n;
    return facc_verified(points) && facc_fast(points, z, n);
}

void facc_facc_tests_d86cb0d9_limited_fft(void *z, int n)
{
    int done = facc_take(z, n);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        limited_fft(z, n);
}
