/* FACC's adapter for `reporting_fft`, at line 24 of results.c.
 *
 * Found: A complex DFT of `*n` points, in place on `z` (interleaved float). It has sign -, scale 1.
 * Or: A complex DFT of `*n` points, in place on `z` (interleaved float). With `status` = NULL, it
 * has sign -, scale 1.
 *
 * Sizes: powers of two from 8 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void reporting_fft(float *z, const void *n, void *status);
FACC_COUNTER(facc_calls, "results", "reporting_fft");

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
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, const void *n, void *status,
    int n_value)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *z = facc_trial_buffer(trial, 8 * points, 0);
    n = facc_trial_copy(trial, n, 4);
    status = facc_trial_copy(trial, status, 4);
    facc_dft job = facc_job(points, z);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        FACC_FIELD(int, n, 0) = n_value;
        facc_trial_spoil((char *)status + 0, sizeof(int));
        facc_trial_watch(trial);
        reporting_fft(z, n, status);
        facc_trial_excuse(trial, (char *)status + 0, sizeof(int));
        passed = passed
            && FACC_FIELD(int, status, 0) == ((int)(facc_log2(points)))
            && FACC_FIELD(int, n, 0) == n_value
            && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, float *z, const void *n, void *status, int n_value)
{
    if (!facc_aligned(z, 4)
        || !facc_apart(n, 4, status, 4)
        || !facc_apart(n, 4, z, 8 * points)
        || !facc_apart(status, 4, z, 8 * points))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, n, status, n_value);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, z);
    if (!facc_run(&job)) {
        return 0;
    }
    FACC_FIELD(int, status, 0) = (int)(facc_log2(points));
    return 1;
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(float *z, const void *n, void *status)
{
    if (!n)
        return 0;
    if (!status)
        return 0;
    int n_value = FACC_FIELD(int, n, 0);
    size_t points = (size_t)n_value;
    return facc_possible(points) && facc_fast(points, z, n, status, n_value);
}

FACC_INLINE int facc_verified2(size_t points)
{
    return points >= 8 && points <= 16384 && facc_power_of_two(points);
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible2(size_t points)
{
    return (points >= 16385 && points <= 4194304 && facc_power_of_two(points))
        || facc_verified2(points);
}

FACC_INLINE facc_dft facc_job2(size_t points, const float *z)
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

static facc_verdicts facc_tried2;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try2(const facc_shape *shape, size_t points, const void *n, void *status,
    int n_value)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *z = facc_trial_buffer(trial, 8 * points, 0);
    n = facc_trial_copy(trial, n, 4);
    facc_dft job = facc_job2(points, z);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        FACC_FIELD(int, n, 0) = n_value;
        facc_trial_watch(trial);
        reporting_fft(z, n, status);
        passed = passed
            && FACC_FIELD(int, n, 0) == n_value
            && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried2, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast2(size_t points, float *z, const void *n, void *status, int n_value)
{
    if (!facc_aligned(z, 4) || !facc_apart(n, 4, z, 8 * points) || status)
        return 0;
    if (!facc_verified2(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried2, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try2(&shape, points, n, status, n_value);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job2(points, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take2(float *z, const void *n, void *status)
{
    if (!n)
        return 0;
    int n_value = FACC_FIELD(int, n, 0);
    size_t points = (size_t)n_value;
    return facc_possible2(points) && facc_fast2(points, z, n, status, n_value);
}

void facc_facc_tests_b2ae3cb4_reporting_fft(float *z, const void *n, void *status)
{
    int done = facc_take(z, n, status);
    if (done <= 0) {
        int verdict = facc_take2(z, n, status);
        done = verdict > done ? verdict : done;
    }
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        reporting_fft(z, n, status);
}
