/* FACC's adapter for `constant_fft`, at line 21 of constant.c.
 *
 * Found: A complex DFT of 128 points, from `in` (interleaved float) to `out` (interleaved float),
 * with what lies in `large`. It has sign -, scale 1/N. Or: A complex DFT of 64 points, from `in`
 * (interleaved float) to `out` (interleaved float), with what lies in `constant_modes`. It has sign
 * -, scale 1.
 *
 * Sizes: 64, 128.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "constant_fft.adapter.h"

void constant_fft(const void *plan, const float *in, float *out);
__attribute__((weak)) const void *facc_facc_tests_4c1150de_address0_large(void);
__attribute__((weak)) const void *facc_facc_tests_4c1150de_address0_constant_modes(void);
FACC_COUNTER(facc_calls, "constant", "constant_fft");

FACC_INLINE facc_dft facc_job(size_t points, const float *in, const float *out)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0 / (double)points,
        .input = {in, in + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {out, out + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(const void *plan, const float *in, float *out)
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
    if (!facc_aligned(in, 4)
        || !facc_aligned(out, 4)
        || !facc_apart(in, 8 * points, out, 8 * points))
        return 0;
    if (!facc_clear(&facc_known, state, pointers, in, 8 * points)
        || !facc_clear(&facc_known, state, pointers, out, 8 * points))
        return 0;
    facc_dft job = facc_job(points, in, out);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const void *plan, const float *in, float *out)
{
    return facc_fast(plan, in, out);
}

FACC_INLINE facc_dft facc_job2(size_t points, const float *in, const float *out)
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
FACC_OUTLINE int facc_fast2(const void *plan, const float *in, float *out)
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
    if (!facc_aligned(in, 4)
        || !facc_aligned(out, 4)
        || !facc_apart(in, 8 * points, out, 8 * points))
        return 0;
    if (!facc_clear(&facc_known2, state, pointers, in, 8 * points)
        || !facc_clear(&facc_known2, state, pointers, out, 8 * points))
        return 0;
    facc_dft job = facc_job2(points, in, out);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take2(const void *plan, const float *in, float *out)
{
    return facc_fast2(plan, in, out);
}

void facc_facc_tests_4c1150de_constant_fft(const void *plan, const float *in, float *out)
{
    int done = facc_take(plan, in, out);
    if (done <= 0) {
        int verdict = facc_take2(plan, in, out);
        done = verdict > done ? verdict : done;
    }
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        constant_fft(plan, in, out);
}
