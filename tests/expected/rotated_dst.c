/* FACC's adapter for `rotated_dst`, at line 8 of rotated.c.
 *
 * Found: A rotated DST-II or rotated DST-III of `n` points, from `x` (double) to `y` (double). With
 * `is_inverse` = 1 or `is_inverse` = -1, it has the form of a rotated DST-III, scale 1, the first
 * input times 0.5. With `is_inverse` = 0, it has the form of a rotated DST-II, scale 1.
 *
 * Sizes: powers of two from 8 to 1024, and 12, 15, 20, 24, 27, 30, 48, 49, 60, 80, 96, 97, 100,
 * 120, 160, 240, 480, 960; other sizes from 16 to 4194304 are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is that transform; and this
 * file agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap
 * or null pointer, and samples that are not finite or are beyond 2^900 either way, go to the
 * original.
 */
#include "facc.h"

void rotated_dst(const double *x, double *y, int n, int is_inverse);
FACC_COUNTER(facc_calls, "rotated", "rotated_dst");

FACC_INLINE int facc_verified(size_t points)
{
    if (FACC_LIKELY(points >= 8 && points <= 1024 && facc_power_of_two(points)))
        return 1;
    switch (points) {
    case 12: case 15: case 20: case 24: case 27: case 30: case 48: case 49: case 60: case 80:
    case 96: case 97: case 100: case 120: case 160: case 240: case 480: case 960:
        return 1;
    }
    return 0;
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible(size_t points)
{
    return (points >= 16 && points <= 4194304) || facc_verified(points);
}

/* Which of the verified settings this is, or -1. */
FACC_INLINE int facc_mode(int is_inverse)
{
    if (is_inverse == 1)
        return 0;
    if (is_inverse == 0)
        return 1;
    if (is_inverse == -1)
        return 2;
    return -1;
}

static const facc_relative facc_relative_0 = {FACC_ROTATED_DST3, {0.5, 1.0}, {0, 0}, 0};

static const facc_relative facc_relative_1 = {FACC_ROTATED_DST2, {1.0, 1.0}, {0, 0}, 0};

FACC_INLINE facc_dft facc_job(size_t points, int mode, const double *x, const double *y)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 900,
        .scale = 1.0,
        .input = {x, NULL, 1, FACC_F64, FACC_NATURAL},
        .output = {y, NULL, 1, FACC_F64, FACC_NATURAL},
        .relative = &facc_relative_0,
    };
    if (mode == 1) {
        job.relative = &facc_relative_1;
    }
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int mode, int n,
    int is_inverse)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *x = facc_trial_buffer(trial, 8 * points, 0);
    void *y = facc_trial_buffer(trial, 8 * points, 0);
    facc_dft job = facc_job(points, mode, x, y);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        rotated_dst(x, y, n, is_inverse);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-10, 1e-15, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int mode, size_t points, const double *x, double *y, int n,
    int is_inverse)
{
    if (!facc_aligned(x, 8)
        || !facc_aligned(y, 8)
        || !facc_apart(x, 8 * points, y, 8 * points))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{mode, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, mode, n, is_inverse);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, mode, x, y);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const double *x, double *y, int n, int is_inverse)
{
    int mode = facc_mode(is_inverse);
    if (mode < 0)
        return -1;
    size_t points = (size_t)n;
    return facc_possible(points) && facc_fast(mode, points, x, y, n, is_inverse);
}

void facc_facc_tests_55d29923_rotated_dst(const double *x, double *y, int n, int is_inverse)
{
    int done = facc_take(x, y, n, is_inverse);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        rotated_dst(x, y, n, is_inverse);
}
