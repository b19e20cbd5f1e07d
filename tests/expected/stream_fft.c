/* FACC's adapter for `stream_fft`, at line 41 of decoders.c.
 *
 * Found: A complex DFT of `n` points, in place on `z` (interleaved float), with a plan from
 * `stream_prepare`. With `block` = 1 and `block` = 1 or `block` = 0 and `block` = 0, it has sign -,
 * scale 1.
 *
 * Sizes: powers of two from 32 to 16384.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "stream_fft.adapter.h"

void stream_fft(float *z, int n, const void *s, int block);
FACC_COUNTER(facc_calls, "decoders", "stream_fft");

/* A bit for each state's mode that these flags were verified with. */
FACC_INLINE unsigned facc_mode(int block)
{
    return (block == 1) << 0 | (block == 0) << 1;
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
FACC_OUTLINE int facc_fast(float *z, int n, const void *s, int block)
{
    if (!s)
        return 0;
    const void *pointers[2];
    pointers[0] = s;
    const facc_state *state = facc_match(&facc_known, (size_t)n, facc_mode(block), pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    if ((size_t)n != points || !facc_aligned(z, 4))
        return 0;
    if (!facc_clear(&facc_known, state, pointers, z, 8 * points))
        return 0;
    facc_dft job = facc_job(points, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(float *z, int n, const void *s, int block)
{
    return facc_fast(z, n, s, block);
}

void facc_facc_tests_98ae1f4f_stream_fft(float *z, int n, const void *s, int block)
{
    int done = facc_take(z, n, s, block);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        stream_fft(z, n, s, block);
}
