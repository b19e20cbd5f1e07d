/* FACC's adapter for `brought_fixed_fft`, at line 18 of waves.c.
 *
 * Found: A complex DFT of 128 points, in place on `z` (interleaved float), with tables that the
 * caller computes. With `c` = cos(2 pi k/N) and `s` = -sin(2 pi k/N), it has sign -, scale 1,
 * bit-reversed output. With `c` = cos(2 pi k/N) and `s` = sin(2 pi k/N), it has sign +, scale 1,
 * bit-reversed output.
 *
 * Sizes: 128.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose tables are off by more than rounding, or fail the first-call check.
 */
#include "facc.h"
#include "brought_fixed_fft.adapter.h"

void brought_fixed_fft(float *z, const float *c, const float *s);
FACC_COUNTER(facc_calls, "waves", "brought_fixed_fft");

FACC_INLINE int facc_verified(size_t points)
{
    return points == 128;
}

FACC_INLINE facc_dft facc_job(size_t points, int mode, const float *z)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {z, z + 1, 2, FACC_F32, FACC_BIT_REVERSED},
        .only_powers_of_two = 1,
    };
    if (mode == 1) {
        job.sign = 1;
    }
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int mode, const float *c,
    const float *s)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *z = facc_trial_buffer(trial, 8 * points, 0);
    facc_dft job = facc_job(points, mode, z);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    if (mode == 0)
        passed &= facc_is_wave(c, FACC_F32, FACC_COSINES, points, 0, 256);
    if (mode == 0)
        passed &= facc_is_wave(s, FACC_F32, FACC_MINUS_SINES, points, 0, 256);
    if (mode == 1)
        passed &= facc_is_wave(c, FACC_F32, FACC_COSINES, points, 0, 256);
    if (mode == 1)
        passed &= facc_is_wave(s, FACC_F32, FACC_SINES, points, 0, 256);
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        brought_fixed_fft(z, c, s);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(float *z, const float *c, const float *s)
{
    if (!c || !s)
        return 0;
    const void *pointers[2];
    pointers[0] = c;
    pointers[1] = s;
    size_t key = 0;
    unsigned modes = ~0u;
again:;
    const facc_state *state = facc_match(&facc_known, key, modes, pointers);
    if (!state && facc_verified(128))
        state = facc_learn(&facc_others, 128, modes, pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    int mode = (const signed char[]){0, 1}[state->mode];
    if (!facc_aligned(z, 4))
        return 0;
    if (!facc_clear(&facc_known, state, pointers, z, 8 * points))
        return 0;
    if (state->serial) {
        facc_shape shape = {{64 * state->serial + mode, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, mode, c, s);
        if (verdict != FACC_PASSED) {
            modes &= ~(1u << state->mode);
            goto again;
        }
    }
    facc_dft job = facc_job(points, mode, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(float *z, const float *c, const float *s)
{
    return facc_fast(z, c, s);
}

void facc_facc_tests_311ce6f4_brought_fixed_fft(float *z, const float *c, const float *s)
{
    int done = facc_take(z, c, s);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        brought_fixed_fft(z, c, s);
}
