/* FACC's adapter for `primed_fft`, at line 10 of primed.c.
 *
 * Found: A complex DFT of `n` points, in place on `z` (interleaved float), with global tables that
 * it fills itself or that have their initial values. It has sign -, scale 1.
 *
 * Sizes: powers of two from 32 to 16384.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "primed_fft.adapter.h"

void primed_fft(float *z, int n);
__attribute__((weak)) const void *facc_facc_tests_f0fb36b3_address0_half_turn(void);
FACC_COUNTER(facc_calls, "primed", "primed_fft");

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
FACC_OUTLINE int facc_fast(float *z, int n)
{
    if (!facc_facc_tests_f0fb36b3_address0_half_turn)
        return 0;
    const void *pointers[1];
    pointers[0] = facc_facc_tests_f0fb36b3_address0_half_turn();
    const facc_state *state = facc_match(&facc_known, (size_t)n, ~0u, pointers);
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
FACC_INLINE int facc_take(float *z, int n)
{
    return facc_fast(z, n);
}

void facc_facc_tests_f0fb36b3_primed_fft(float *z, int n)
{
    int done = facc_take(z, n);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        primed_fft(z, n);
}
