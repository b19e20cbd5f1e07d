/* FACC's adapter for `echoing_fft`, at line 51 of misread.c.
 *
 * Found: A complex DFT of `n` points, in place on `z` (interleaved float). With `is_echoed` = 0, it
 * has sign -, scale 1.
 *
 * Sizes: powers of two from 8 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void echoing_fft(float *z, float *echo, int n, int is_echoed);
FACC_COUNTER(facc_calls, "misread", "echoing_fft");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 16384 && facc_power_of_two(points);
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible(size_t points)
{
    return (points >= 16385 && points <= 4194304 && facc_power_of_two(points))
        || facc_verified(points);
}

/* Which of the verified settings this is, or -1. */
FACC_INLINE int facc_mode(int is_echoed)
{
    if (is_echoed == 0)
        return 0;
    return -1;
}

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

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int n, int is_echoed)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *echo = facc_trial_buffer(trial, 4 * points, 0);
    void *z = facc_trial_buffer(trial, 8 * points, 0);
    facc_dft job = facc_job(points, z);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        echoing_fft(z, echo, n, is_echoed);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, float *z, float *echo, int n, int is_echoed)
{
    if (!facc_aligned(z, 4)
        || !facc_aligned(echo, 4)
        || !facc_apart(z, 8 * points, echo, 4 * points))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, n, is_echoed);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(float *z, float *echo, int n, int is_echoed)
{
    int mode = facc_mode(is_echoed);
    if (mode < 0)
        return -1;
    size_t points = (size_t)n;
    return facc_possible(points) && facc_fast(points, z, echo, n, is_echoed);
}

void facc_facc_tests_ac154a21_echoing_fft(float *z, float *echo, int n, int is_echoed)
{
    int done = facc_take(z, echo, n, is_echoed);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        echoing_fft(z, echo, n, is_echoed);
}
