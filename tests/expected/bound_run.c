/* FACC's adapter for `bound_run`, at line 117 of objects.c.
 *
 * Found: A complex DFT of `n` points, from `p.in` (interleaved float) to `p.out` (interleaved
 * float), with a plan from `bound_plan`. With `flags` = 1, it has sign -, scale 1.
 *
 * Sizes: powers of two from 32 to 16384.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "bound_run.adapter.h"

struct facc_bound_40 { _Alignas(8) char bytes[40]; };
void bound_run(struct facc_bound_40 p);
__attribute__((weak)) const void *facc_facc_tests_4739eda2_address0_load_whole(void);
FACC_COUNTER(facc_calls, "objects", "bound_run");

FACC_INLINE facc_dft facc_job(size_t points, const float *p_in, const float *p_out)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {p_in, p_in + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {p_out, p_out + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(void *p, float *p_in, float *p_out)
{
    if (!facc_facc_tests_4739eda2_address0_load_whole)
        return 0;
    const void *pointers[3];
    pointers[0] = p;
    pointers[1] = facc_facc_tests_4739eda2_address0_load_whole();
    const facc_state *state = facc_match(&facc_known, (size_t)FACC_FIELD(int, pointers[0], 24),
        ~0u, pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    int aliased = p_out == p_in;
    if (!facc_aligned(p_in, 4)
        || !facc_aligned(p_out, 4)
        || !(aliased || facc_apart(p_in, 8 * points, p_out, 8 * points)))
        return 0;
    if (!facc_clear(&facc_known, state, pointers, p_in, 8 * points)
        || !facc_clear(&facc_known, state, pointers, p_out, 8 * points))
        return 0;
    facc_dft job = facc_job(points, p_in, p_out);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(void *p)
{
    float *p_in = FACC_FIELD(void *, p, 0);
    float *p_out = FACC_FIELD(void *, p, 8);
    return facc_fast(p, p_in, p_out);
}

void facc_facc_tests_4739eda2_bound_run(struct facc_bound_40 p)
{
    int done = facc_take(&p);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        bound_run(p);
}
