/* FACC's adapter for `mingled_fft`, at line 59 of mingled.cpp.
 *
 * Found: A complex DFT of `n` points, from `in` (interleaved float) to `out` (interleaved float),
 * with a plan from `mingled_new` or `Mingled::Mingled`. With `mingled_new` or `Mingled::Mingled`,
 * it has sign -, scale 1.
 *
 * Sizes: powers of two from 16 to 16384.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "mingled_fft.adapter.h"

void mingled_fft(void *plan, const float *in, float *out);
FACC_COUNTER(facc_calls, "mingled", "mingled_fft");

FACC_INLINE facc_dft facc_job(size_t points, const float *in, const float *out)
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
FACC_OUTLINE int facc_fast(void *plan, const float *in, float *out)
{
    if (!plan)
        return 0;
    const void *pointers[3];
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
FACC_INLINE int facc_take(void *plan, const float *in, float *out)
{
    return facc_fast(plan, in, out);
}

void facc_facc_tests_d417b850_mingled_fft(void *plan, const float *in, float *out)
{
    int done = facc_take(plan, in, out);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        mingled_fft(plan, in, out);
}
