/* FACC's adapter for `shared_rfft`, at line 30 of shared.c.
 *
 * Found: A real DFT of `n` points, in place on `x` (float), with work arrays that it fills itself.
 * It has scale 2 and the spectrum as its output (Re of bin 1 at 2 and on by 2; Im of bin 1 at 3 and
 * on by 2; bin 0 at 0; bin N/2 at 1).
 *
 * Sizes: powers of two from 64 to 32768.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "shared_rfft.adapter.h"

void shared_rfft(int n, float *x, void *known, float *w);
FACC_COUNTER(facc_calls, "shared", "shared_rfft");
/* For real samples, `points` counts pairs. */

static const facc_packing facc_packing_0 = {{2, 0}, 4, {
    {0, {0, 2}, 2, FACC_INNER, FACC_RE, 1.0},
    {0, {0, 3}, 2, FACC_INNER, FACC_IM, 1.0},
    {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1.0},
    {0, {0, 1}, 0, FACC_LAST, FACC_RE, 1.0},
}};

FACC_INLINE facc_dft facc_job(size_t points, const float *x)
{
    facc_dft job = {
        .n = 2 * points,
        .sign = -1,
        .range = 80,
        .scale = 2.0,
        .input = {x, NULL, 1, FACC_F32, FACC_NATURAL},
        .output = {x, NULL, 1, FACC_F32, FACC_NATURAL},
        .packing = &facc_packing_0,
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int n, float *x, void *known, float *w)
{
    if (!known || !w)
        return 0;
    const void *pointers[2];
    pointers[0] = known;
    pointers[1] = w;
    const facc_state *state = facc_match(&facc_known, facc_from_reals(n), ~0u, pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    if (facc_from_reals(n) != points || !facc_aligned(x, 4))
        return 0;
    if (!facc_clear(&facc_known, state, pointers, x, 8 * points))
        return 0;
    facc_dft job = facc_job(points, x);
    if (!facc_run(&job)) {
        return 0;
    }
    facc_store_spans(&facc_known, state, pointers);
    return 1;
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int n, float *x, void *known, float *w)
{
    return facc_fast(n, x, known, w);
}

void facc_facc_tests_0dd1fe4b_shared_rfft(int n, float *x, void *known, float *w)
{
    int done = facc_take(n, x, known, w);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        shared_rfft(n, x, known, w);
}
