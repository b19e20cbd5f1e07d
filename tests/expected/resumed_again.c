/* FACC's adapter for `resumed_again`, at line 66 of forwarded.c.
 *
 * Found: A complex DFT of `plan->n` points, from `plan->work` (interleaved float) to `out`
 * (interleaved float), with a table from `refed_again`. It has sign +, scale 1, a window on its
 * output.
 *
 * Sizes: powers of two from 128 to 2048.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is that transform; and this
 * file agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap
 * or null pointer, and samples that are not finite or are beyond 2^80 either way, go to the
 * original. So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "resumed_again.adapter.h"

void resumed_again(void *plan, float *out);
FACC_COUNTER(facc_calls, "forwarded", "resumed_again");

static const facc_relative facc_relative_0 = {FACC_DFT, {1.0, 1.0}, {0, 0}, 1};

FACC_INLINE facc_dft facc_job(size_t points, const float *out, const float *plan_work)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 80,
        .scale = 1.0,
        .input = {plan_work, plan_work + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {out, out + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
        .relative = &facc_relative_0,
        .window = facc_weights_0(points),
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(void *plan, float *out, int plan_n, float *plan_roots,
    float *plan_work)
{
    if (!plan_roots)
        return 0;
    const void *pointers[1];
    pointers[0] = plan_roots;
    const facc_state *state = facc_match(&facc_known, (size_t)plan_n, ~0u, pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    if ((size_t)plan_n != points
        || !facc_aligned(out, 4)
        || !facc_aligned(plan_work, 4)
        || !facc_apart(out, 8 * points, plan_work, 8 * points))
        return 0;
    if (!facc_clear(&facc_known, state, pointers, out, 8 * points)
        || !facc_clear(&facc_known, state, pointers, plan_work, 8 * points))
        return 0;
    facc_dft job = facc_job(points, out, plan_work);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(void *plan, float *out)
{
    if (!plan)
        return 0;
    int plan_n = FACC_FIELD(int, plan, 0);
    float *plan_roots = FACC_FIELD(void *, plan, 8);
    float *plan_work = FACC_FIELD(void *, plan, 16);
    return facc_fast(plan, out, plan_n, plan_roots, plan_work);
}

void facc_facc_tests_0b79b9aa_resumed_again(void *plan, float *out)
{
    int done = facc_take(plan, out);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        resumed_again(plan, out);
}
