/* FACC's adapter for `leafy_fft`, at line 21 of misread.c.
 *
 * Found: A complex DFT of `n` points, in place on `p->z` (interleaved float), with a plan from
 * `leafy_new`. It has sign -, scale 1.
 *
 * Sizes: powers of two from 32 to 16384.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "leafy_fft.adapter.h"

void leafy_fft(void *p);
FACC_COUNTER(facc_calls, "misread", "leafy_fft");

FACC_INLINE facc_dft facc_job(size_t points, const float *p_z)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {p_z, p_z + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {p_z, p_z + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(void *p, float *p_z)
{
    if (!p)
        return 0;
    const void *pointers[2];
    pointers[0] = p;
    const facc_state *state = facc_match(&facc_known, (size_t)FACC_FIELD(int, pointers[0], 0),
        ~0u, pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    if (!facc_aligned(p_z, 4))
        return 0;
    if (!facc_clear(&facc_known, state, pointers, p_z, 8 * points))
        return 0;
    facc_dft job = facc_job(points, p_z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(void *p)
{
    if (!p)
        return 0;
    float *p_z = FACC_FIELD(void *, p, 8);
    return facc_fast(p, p_z);
}

void facc_facc_tests_ac154a21_leafy_fft(void *p)
{
    int done = facc_take(p);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        leafy_fft(p);
}
