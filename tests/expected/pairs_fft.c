/* FACC's adapter for `pairs_fft`, at line 6 of interleaved.c.
 *
 * Found: A complex DFT of `n` points, in place on `data` (interleaved float). With `inverse` = 1 or
 * `inverse` = -1, it has sign +, scale 1/N, and returns 0. With `inverse` = 0, it has sign -, scale
 * 1, and returns 0.
 *
 * Sizes: powers of two from 8 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

int pairs_fft(float *data, int n, int inverse);
FACC_COUNTER(facc_calls, "interleaved", "pairs_fft");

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
FACC_INLINE int facc_mode(int inverse)
{
    if (inverse == 1)
        return 0;
    if (inverse == 0)
        return 1;
    if (inverse == -1)
        return 2;
    return -1;
}

FACC_INLINE facc_dft facc_job(size_t points, int mode, const float *data)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 80,
        .scale = 1.0 / (double)points,
        .input = {data, data + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {data, data + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    if (mode == 1) {
        job.sign = -1;
        job.scale = 1.0;
    }
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int mode, int n,
    int inverse)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *data = facc_trial_buffer(trial, 8 * points, 0);
    facc_dft job = facc_job(points, mode, data);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        passed = pairs_fft(data, n, inverse) == (0);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int *result, int mode, size_t points, float *data, int n,
    int inverse)
{
    if (!facc_aligned(data, 4))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{mode, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, mode, n, inverse);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, mode, data);
    *result = 0;
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int *result, float *data, int n, int inverse)
{
    int mode = facc_mode(inverse);
    if (mode < 0)
        return -1;
    size_t points = (size_t)n;
    return facc_possible(points) && facc_fast(result, mode, points, data, n, inverse);
}

int facc_facc_tests_d3c70c85_pairs_fft(float *data, int n, int inverse)
{
    int result;
    int done = facc_take(&result, data, n, inverse);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0 ? result : pairs_fft(data, n, inverse);
}
