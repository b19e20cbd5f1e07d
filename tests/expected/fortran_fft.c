/* FACC's adapter for `fortran_fft`, at line 6 of one_based.c.
 *
 * Found: A complex DFT of `count`/2 points, in place on `job` (interleaved float, counting from
 * one). With `mode` = 1, it has sign +, scale 1, and returns `job`. With `mode` = -1, it has sign
 * -, scale 1, and returns `job`.
 *
 * Sizes: powers of two from 8 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

float *fortran_fft(float *job_, unsigned long long count, float mode_);
FACC_COUNTER(facc_calls, "one_based", "fortran_fft");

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
FACC_INLINE int facc_mode(float mode_)
{
    if (mode_ == 1.0)
        return 0;
    if (mode_ == -1.0)
        return 1;
    return -1;
}

FACC_INLINE facc_dft facc_job(size_t points, int mode, const float *job_)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 80,
        .scale = 1.0,
        .input = {job_ + 1, job_ + 2, 2, FACC_F32, FACC_NATURAL},
        .output = {job_ + 1, job_ + 2, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    if (mode == 1) {
        job.sign = -1;
    }
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int mode,
    unsigned long long count, float mode_)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *job_ = facc_trial_buffer(trial, 8 * points + 4, 0);
    facc_dft job = facc_job(points, mode, job_);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        passed = fortran_fft(job_, count, mode_) == ((void *)job_);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(float **result, int mode, size_t points, float *job_,
    unsigned long long count, float mode_)
{
    if (!facc_aligned(job_, 4))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{mode, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, mode, count, mode_);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, mode, job_);
    *result = (void *)job_;
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(float **result, float *job_, unsigned long long count, float mode_)
{
    int mode = facc_mode(mode_);
    if (mode < 0)
        return -1;
    size_t points = facc_from_reals(count);
    return facc_possible(points) && facc_fast(result, mode, points, job_, count, mode_);
}

float *facc_facc_tests_e1aa17de_fortran_fft(float *job_, unsigned long long count,
    float mode_)
{
    float *result;
    int done = facc_take(&result, job_, count, mode_);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0 ? result : fortran_fft(job_, count, mode_);
}
