/* FACC's adapter for `global_fft`, at line 14 of globals.c.
 *
 * Found: A complex DFT of `most` = `n` points, in place on `z` (interleaved float), after
 * `global_start`. It has sign -, scale 1, and returns 0.
 *
 * Sizes: powers of two from 32 to 2048.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "global_fft.adapter.h"

int global_fft(float *z, int n);
__attribute__((weak)) const void *facc_facc_tests_24715ff6_address0_global_roots(void);
__attribute__((weak)) const void *facc_facc_tests_24715ff6_address0_longest(void);
FACC_COUNTER(facc_calls, "globals", "global_fft");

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
FACC_OUTLINE int facc_fast(int *result, float *z, int n)
{
    if (!facc_facc_tests_24715ff6_address0_global_roots
        || !facc_facc_tests_24715ff6_address0_longest)
        return 0;
    const void *pointers[2];
    pointers[0] = facc_facc_tests_24715ff6_address0_global_roots();
    pointers[1] = facc_facc_tests_24715ff6_address0_longest();
    const facc_state *state = facc_match(&facc_known, (size_t)n, ~0u, pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    if ((size_t)n != points || !facc_aligned(z, 4))
        return 0;
    if (!facc_clear(&facc_known, state, pointers, z, 8 * points))
        return 0;
    facc_dft job = facc_job(points, z);
    *result = 0;
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int *result, float *z, int n)
{
    return facc_fast(result, z, n);
}

int facc_facc_tests_24715ff6_global_fft(float *z, int n)
{
    int result;
    int done = facc_take(&result, z, n);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0 ? result : global_fft(z, n);
}
