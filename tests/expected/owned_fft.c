/* FACC's adapter for `owned_fft`, at line 22 of owned.cpp.
 *
 * Found: A complex DFT of `points` points, in place on `z` (interleaved float), with a plan from
 * `make_owned`. It has sign -, scale 1.
 *
 * Sizes: powers of two from 32 to 16384.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "owned_fft.adapter.h"

void _Z9owned_fftRK5OwnedPf(const void *plan, float *z);
FACC_COUNTER(facc_calls, "owned", "owned_fft");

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
FACC_OUTLINE int facc_fast(const void *plan, float *z)
{
    if (!plan)
        return 0;
    const void *pointers[2];
    pointers[0] = plan;
    const facc_state *state = facc_match(&facc_known, (size_t)FACC_FIELD(int, pointers[0], 8),
        ~0u, pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    if (!facc_aligned(z, 4))
        return 0;
    if (!facc_clear(&facc_known, state, pointers, z, 8 * points))
        return 0;
    facc_dft job = facc_job(points, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const void *plan, float *z)
{
    return facc_fast(plan, z);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_68ba9caf__Z9owned_fftRK5OwnedPf(const void *plan, float *z)
{
    if (facc_held)
        return 0;
    int done = facc_take(plan, z);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
