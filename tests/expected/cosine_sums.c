/* FACC's adapter for `cosine_sums`, at line 27 of relatives.c.
 *
 * Found: A DCT-II or DCT-III or DCT-IV of `n` points, from `x` (double) to `y` (double). With
 * `type` = 2, it has the form of a DCT-II, scale 1. With `type` = 3, it has the form of a DCT-III,
 * scale 1. With `type` = 4, it has the form of a DCT-IV, scale 1.
 *
 * Sizes: powers of two from 8 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is that transform; and this
 * file agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap
 * or null pointer, and samples that are not finite or are beyond 2^900 either way, go to the
 * original.
 */
#include "facc.h"

void cosine_sums(const double *x, double *y, int n, int type);
FACC_COUNTER(facc_calls, "relatives", "cosine_sums");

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
FACC_INLINE int facc_mode(int type)
{
    if (type == 2)
        return 0;
    if (type == 3)
        return 1;
    if (type == 4)
        return 2;
    return -1;
}

static const facc_relative facc_relative_0 = {FACC_DCT2, {1.0, 1.0}, {0, 0}, 0};

static const facc_relative facc_relative_1 = {FACC_DCT3, {1.0, 1.0}, {0, 0}, 0};

static const facc_relative facc_relative_2 = {FACC_DCT4, {1.0, 1.0}, {0, 0}, 0};

FACC_INLINE facc_dft facc_job(size_t points, int mode, const double *x, const double *y)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 900,
        .scale = 1.0,
        .input = {x, NULL, 1, FACC_F64, FACC_NATURAL},
        .output = {y, NULL, 1, FACC_F64, FACC_NATURAL},
        .only_powers_of_two = 1,
        .relative = &facc_relative_0,
    };
    if (mode == 1) {
        job.relative = &facc_relative_1;
    }
    if (mode == 2) {
        job.relative = &facc_relative_2;
    }
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int mode, int aliased, int n,
    int type)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *x = facc_trial_buffer(trial, 8 * points, 0);
    void *y = aliased ? x : facc_trial_buffer(trial, 8 * points, 0);
    facc_dft job = facc_job(points, mode, x, y);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        cosine_sums(x, y, n, type);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-10, 1e-15, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int mode, size_t points, const double *x, double *y, int n,
    int type)
{
    int aliased = y == x;
    if (!facc_aligned(x, 8)
        || !facc_aligned(y, 8)
        || !(aliased || facc_apart(x, 8 * points, y, 8 * points)))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{2 * mode + aliased, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, mode, aliased, n, type);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, mode, x, y);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const double *x, double *y, int n, int type)
{
    int mode = facc_mode(type);
    if (mode < 0)
        return -1;
    size_t points = (size_t)n;
    return facc_possible(points) && facc_fast(mode, points, x, y, n, type);
}

void facc_facc_tests_1d0b0b57_cosine_sums(const double *x, double *y, int n, int type)
{
    int done = facc_take(x, y, n, type);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        cosine_sums(x, y, n, type);
}
