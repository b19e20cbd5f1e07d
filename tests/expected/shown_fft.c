/* FACC's adapter for `shown_fft`, at line 20 of shown.c.
 *
 * Found: A complex DFT of 256 points, in place on `z` (interleaved float), as the example calls it.
 * With its call 1, it has sign -, scale 1. With its call 2, it has sign +, scale 1. Or: A complex
 * DFT of 1024 points, in place on `z` (interleaved float), as the example calls it. It has sign -,
 * scale 1.
 *
 * Sizes: 256, 1024.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "shown_fft.adapter.h"

void shown_fft(const void *plan, float *z);
FACC_COUNTER(facc_calls, "shown", "shown_fft");

FACC_INLINE facc_dft facc_job(size_t points, int mode, const float *z)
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
    if (mode == 1) {
        job.sign = 1;
    }
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(const void *plan, float *z)
{
    if (!plan)
        return 0;
    const void *pointers[2];
    pointers[0] = plan;
    const facc_state *state = facc_match(&facc_known, (size_t)FACC_FIELD(int, pointers[0], 0),
        ~0u, pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    int mode = (const signed char[]){0, 1}[state->mode];
    if (!facc_aligned(z, 4))
        return 0;
    if (!facc_clear(&facc_known, state, pointers, z, 8 * points))
        return 0;
    facc_dft job = facc_job(points, mode, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const void *plan, float *z)
{
    return facc_fast(plan, z);
}

FACC_INLINE facc_dft facc_job2(size_t points, const float *z)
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
FACC_OUTLINE int facc_fast2(const void *plan, float *z)
{
    if (!plan)
        return 0;
    const void *pointers[2];
    pointers[0] = plan;
    const facc_state *state = facc_match(&facc_known2, (size_t)FACC_FIELD(int, pointers[0], 0),
        ~0u, pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    if (!facc_aligned(z, 4))
        return 0;
    if (!facc_clear(&facc_known2, state, pointers, z, 8 * points))
        return 0;
    facc_dft job = facc_job2(points, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take2(const void *plan, float *z)
{
    return facc_fast2(plan, z);
}

void facc_facc_tests_070b5e7f_shown_fft(const void *plan, float *z)
{
    int done = facc_take(plan, z);
    if (done <= 0) {
        int verdict = facc_take2(plan, z);
        done = verdict > done ? verdict : done;
    }
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        shown_fft(plan, z);
}
