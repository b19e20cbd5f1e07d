/* FACC's adapter for `sealed_fft`, at line 28 of options.c.
 *
 * Found: A complex DFT of `n` points, in place on `z` (interleaved float), with a plan from
 * `sealed_new`. With `inverse` = 1 or `inverse` = -1 or `inverse` = 2, it has sign +, scale 1. With
 * `inverse` = 0, it has sign -, scale 1.
 *
 * Sizes: powers of two from 16 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void sealed_fft(const void *p, float *z);
FACC_COUNTER(facc_calls, "options", "sealed_fft");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 16 && points <= 16384 && facc_power_of_two(points);
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible(size_t points)
{
    return (points >= 16385 && points <= 4194304 && facc_power_of_two(points))
        || facc_verified(points);
}

/* Which of the verified settings this is, or -1. */
FACC_INLINE int facc_mode(const void *p)
{
    if (!p)
        return -1;
    if (FACC_FIELD(int, p, 4 /* inverse */) == 1
        && FACC_FIELD(void *, p, 8 /* w */) != NULL)
        return 0;
    if (FACC_FIELD(int, p, 4 /* inverse */) == 0
        && FACC_FIELD(void *, p, 8 /* w */) != NULL)
        return 1;
    if (FACC_FIELD(int, p, 4 /* inverse */) == -1
        && FACC_FIELD(void *, p, 8 /* w */) != NULL)
        return 2;
    if (FACC_FIELD(int, p, 4 /* inverse */) == 2
        && FACC_FIELD(void *, p, 8 /* w */) != NULL)
        return 3;
    return -1;
}

FACC_INLINE facc_dft facc_job(size_t points, int mode, const float *z)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 80,
        .scale = 1.0,
        .input = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    if (mode == 1) {
        job.sign = -1;
    }
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int mode, const void *p)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *z = facc_trial_buffer(trial, 8 * points, 0);
    facc_dft job = facc_job(points, mode, z);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        sealed_fft(p, z);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int mode, size_t points, const void *p, float *z)
{
    if (!facc_aligned(z, 4))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{mode, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, mode, p);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, mode, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const void *p, float *z)
{
    int mode = facc_mode(p);
    if (mode < 0)
        return -1;
    size_t points = (size_t)FACC_FIELD(int, p, 0 /* n */);
    return facc_possible(points) && facc_fast(mode, points, p, z);
}

void facc_facc_tests_ca325fa8_sealed_fft(const void *p, float *z)
{
    int done = facc_take(p, z);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        sealed_fft(p, z);
}
