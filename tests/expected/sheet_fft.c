/* FACC's adapter for `sheet_fft`, at line 26 of tables.c.
 *
 * Found: A complex DFT of `n` points, in place on `z` (interleaved float), with a plan from
 * `sheet_fill`. It has sign -, scale 1.
 *
 * Sizes: powers of two from 32 to 4096.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "sheet_fft.adapter.h"

void sheet_fft(const void *s, float *z);
FACC_COUNTER(facc_calls, "tables", "sheet_fft");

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
FACC_OUTLINE int facc_fast(const void *s, float *z)
{
    if (!s)
        return 0;
    const void *pointers[1];
    pointers[0] = s;
    const facc_state *state = facc_match(&facc_known, 0, ~0u, pointers);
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
FACC_INLINE int facc_take(const void *s, float *z)
{
    return facc_fast(s, z);
}

void facc_facc_tests_61ff8d0b_sheet_fft(const void *s, float *z)
{
    int done = facc_take(s, z);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        sheet_fft(s, z);
}
