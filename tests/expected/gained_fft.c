/* FACC's adapter for `gained_fft`, at line 15 of gains.c.
 *
 * Found: A complex DFT of `n` points, in place on `z` (interleaved float). With `gain` = 1, it has
 * sign -, scale 1. With `gain` = any other value, it has sign -, scale 1, all times `gain`.
 *
 * Sizes: powers of two from 8 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^40 either way, go to the original.
 */
#include "facc.h"

void gained_fft(float *z, int n, float gain);
FACC_COUNTER(facc_calls, "gains", "gained_fft");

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
FACC_INLINE int facc_mode(float gain)
{
    if (gain == 1.0)
        return 0;
    if (facc_is_gain(gain))
        return 1;
    return -1;
}

FACC_INLINE facc_dft facc_job(size_t points, int mode, double gain, const float *z)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 40,
        .scale = 1.0,
        .input = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    job.scale *= mode == 1 ? gain : 1;
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int mode, int n, float gain)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    gain = mode == 1 ? 0.37 : gain;
    void *z = facc_trial_buffer(trial, 8 * points, 0);
    facc_dft job = facc_job(points, mode, gain, z);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        gained_fft(z, n, gain);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int mode, size_t points, float *z, int n, float gain)
{
    if (!facc_aligned(z, 4))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{mode, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, mode, n, gain);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, mode, gain, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(float *z, int n, float gain)
{
    int mode = facc_mode(gain);
    if (mode < 0)
        return -1;
    size_t points = (size_t)n;
    return facc_possible(points) && facc_fast(mode, points, z, n, gain);
}

void facc_facc_tests_952944be_gained_fft(float *z, int n, float gain)
{
    int done = facc_take(z, n, gain);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        gained_fft(z, n, gain);
}
