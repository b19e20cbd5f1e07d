/* FACC's adapter for `lapped_forward`, at line 34 of lapped.c.
 *
 * Found: An MDCT of `samples` points, from `x` (float) to `bins` (float). It has scale 1.
 *
 * Sizes: powers of two from 64 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is that transform; and this
 * file agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap
 * or null pointer, and samples that are not finite or are beyond 2^80 either way, go to the
 * original.
 */
#include "facc.h"

void lapped_forward(const float *x, float *bins, int samples);
FACC_COUNTER(facc_calls, "lapped", "lapped_forward");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 32 && points <= 8192 && facc_power_of_two(points);
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible(size_t points)
{
    return (points >= 8193 && points <= 4194304 && facc_power_of_two(points))
        || facc_verified(points);
}

static const facc_relative facc_relative_0 = {FACC_MDCT, {1.0, 1.0}, {0, 0}, 0};

FACC_INLINE facc_dft facc_job(size_t points, const float *x, const float *bins)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 80,
        .scale = 1.0,
        .input = {x, NULL, 1, FACC_F32, FACC_NATURAL},
        .output = {bins, NULL, 1, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
        .relative = &facc_relative_0,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int samples)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *x = facc_trial_buffer(trial, 8 * points, 0);
    void *bins = facc_trial_buffer(trial, 4 * points, 0);
    facc_dft job = facc_job(points, x, bins);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        lapped_forward(x, bins, samples);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const float *x, float *bins, int samples)
{
    if (!facc_aligned(x, 4)
        || !facc_aligned(bins, 4)
        || !facc_apart(x, 8 * points, bins, 4 * points))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, samples);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, x, bins);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const float *x, float *bins, int samples)
{
    size_t points = facc_from_reals(samples);
    return facc_possible(points) && facc_fast(points, x, bins, samples);
}

void facc_facc_tests_216e7c3c_lapped_forward(const float *x, float *bins, int samples)
{
    int done = facc_take(x, bins, samples);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        lapped_forward(x, bins, samples);
}
