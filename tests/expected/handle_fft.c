/* FACC's adapter for `handle_fft`, at line 42 of globals.c.
 *
 * Found: A complex DFT of `n` points, in place on `z` (interleaved float), with a handle from
 * `handle_open`. With `sign` = 1, it has sign +, scale 1, and returns 0. With `sign` = -1, it has
 * sign -, scale 1, and returns 0.
 *
 * Sizes: powers of two from 32 to 1024.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "handle_fft.adapter.h"

int handle_fft(int handle, float *z);
__attribute__((weak)) const void *facc_facc_tests_24715ff6_address0_opened(void);
__attribute__((weak)) const void *facc_facc_tests_24715ff6_address0_slots(void);
FACC_COUNTER(facc_calls, "globals", "handle_fft");

FACC_INLINE facc_dft facc_job(size_t points, int mode, const float *z)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 80,
        .scale = 1.0,
        .input = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    if (mode == 1) {
        job.sign = -1;
    }
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int *result, int handle, float *z)
{
    if (!facc_facc_tests_24715ff6_address0_opened
        || !facc_facc_tests_24715ff6_address0_slots || handle < 1 || handle > 8)
        return 0;
    const void *pointers[4];
    pointers[0] = (void *)(size_t)handle;
    pointers[1] = facc_facc_tests_24715ff6_address0_opened();
    pointers[2] = (const char *)facc_facc_tests_24715ff6_address0_slots() + (size_t)handle * 16;
    const facc_state *state = facc_match(&facc_known, 0, ~0u, pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    int mode = (const signed char[]){0, 1}[state->mode];
    if (!facc_aligned(z, 4))
        return 0;
    if (!facc_clear(&facc_known, state, pointers, z, 8 * points))
        return 0;
    facc_dft job = facc_job(points, mode, z);
    *result = 0;
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int *result, int handle, float *z)
{
    return facc_fast(result, handle, z);
}

int facc_facc_tests_24715ff6_handle_fft(int handle, float *z)
{
    int result;
    int done = facc_take(&result, handle, z);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0 ? result : handle_fft(handle, z);
}
