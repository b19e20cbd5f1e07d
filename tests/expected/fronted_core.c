/* FACC's adapter for `fronted_core`, at line 8 of fronted.c.
 *
 * Found: A complex DFT of `n` points, in place on `z` (interleaved float), with tables that the
 * caller computes. With `roots` = exp(-i 2 pi k/N), it has sign -, scale 1. With `roots` = exp(i 2
 * pi k/N), it has sign +, scale 1.
 *
 * Sizes: powers of two from 32 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose tables are off by more than rounding, or fail the first-call check.
 */
#include "facc.h"
#include "fronted_core.adapter.h"

void fronted_core(float *z, int n, const float *roots);
FACC_COUNTER(facc_calls, "fronted", "fronted_core");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 32 && points <= 16384 && facc_power_of_two(points);
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible(size_t points)
{
    return (points >= 16385 && points <= 4194304 && facc_power_of_two(points))
        || facc_verified(points);
}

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

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int mode, int n,
    const float *roots)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *z = facc_trial_buffer(trial, 8 * points, 0);
    facc_dft job = facc_job(points, mode, z);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    if (mode == 0)
        passed &= facc_is_wave(roots, FACC_F32, FACC_ROOTS, points, 0, 8 * (points / 2));
    if (mode == 1)
        passed &= facc_is_wave(roots, FACC_F32, FACC_INVERSE_ROOTS, points, 0, 8 * (points / 2));
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        fronted_core(z, n, roots);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(float *z, int n, const float *roots)
{
    if (!roots)
        return 0;
    const void *pointers[1];
    pointers[0] = roots;
    size_t key = (size_t)n;
    unsigned modes = ~0u;
again:;
    const facc_state *state = facc_match(&facc_known, key, modes, pointers);
    if (!state && facc_possible(key))
        state = facc_learn(&facc_others, key, modes, pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    int mode = (const signed char[]){0, 1}[state->mode];
    if ((size_t)n != points || !facc_aligned(z, 4))
        return 0;
    if (!facc_clear(&facc_known, state, pointers, z, 8 * points))
        return 0;
    if (state->serial) {
        facc_shape shape = {{64 * state->serial + mode, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, mode, n, roots);
        if (verdict != FACC_PASSED) {
            modes &= ~(1u << state->mode);
            goto again;
        }
    }
    facc_dft job = facc_job(points, mode, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(float *z, int n, const float *roots)
{
    return facc_fast(z, n, roots);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_1e1820f8_fronted_core(float *z, int n, const float *roots)
{
    if (facc_held)
        return 0;
    int done = facc_take(z, n, roots);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
