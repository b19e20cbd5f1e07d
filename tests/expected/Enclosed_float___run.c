/* FACC's adapter for `Enclosed<float>::run`, at line 29 of enclosed.cpp.
 *
 * Found: A complex DFT of `n` points, in place on `z` (interleaved float), with a plan from
 * `Enclosed<float>::resize`. It has sign -, scale 1.
 *
 * Sizes: powers of two from 16 to 16384.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "Enclosed_float___run-0.adapter.h"

void facc_facc_tests_0af61475_original0__ZN8EnclosedIfE3runEPf(void *this, float *z);
FACC_COUNTER(facc_calls, "enclosed", "Enclosed<float>::run");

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
FACC_OUTLINE int facc_fast(void *this, float *z)
{
    if (!this)
        return 0;
    const void *pointers[3];
    pointers[0] = this;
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
FACC_INLINE int facc_take(void *this, float *z)
{
    return facc_fast(this, z);
}

/* The original calls this first, and goes on if it returns 0. A fallback holds the guards inside it,
   so that the result is the original's to the last bit. */
int facc_facc_tests_0af61475_static0__ZN8EnclosedIfE3runEPf(void *this, float *z)
{
    facc_thread *facc_self = facc_this_thread();
    if (facc_self->held)
        return 0;
    int done = facc_take(this, z);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0) {
        facc_thread *facc_holder FACC_FINALLY(facc_let_go) = facc_self;
        facc_self->held = 1;
        facc_facc_tests_0af61475_original0__ZN8EnclosedIfE3runEPf(this, z);
        facc_self->held = 0;
    }
    return 1;
}
