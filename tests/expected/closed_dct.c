/* FACC's adapter for `closed_dct`, at line 40 of relatives.c.
 *
 * Found: A DCT-I of `n` + 1 points, in place on `x` (double). It has scale 1, the first and last
 * input times 0.5.
 *
 * Sizes: 9, 17, 33, 65, 129, 257, 513, 1025, 2049, 4097, 8193, 16385; larger powers of two are
 * checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is that transform; and this
 * file agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap
 * or null pointer, and samples that are not finite or are beyond 2^900 either way, go to the
 * original.
 */
#include "facc.h"

void closed_dct(double *x, int n);
FACC_COUNTER(facc_calls, "relatives", "closed_dct");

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

static const facc_relative facc_relative_0 = {FACC_DCT1, {0.5, 1.0}, {0, 0}, 0};

FACC_INLINE facc_dft facc_job(size_t points, const double *x)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 900,
        .scale = 1.0,
        .input = {x, NULL, 1, FACC_F64, FACC_NATURAL},
        .output = {x, NULL, 1, FACC_F64, FACC_NATURAL},
        .only_powers_of_two = 1,
        .relative = &facc_relative_0,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int n)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *x = facc_trial_buffer(trial, 8 * points + 8, 0);
    facc_dft job = facc_job(points, x);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        closed_dct(x, n);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-10, 1e-15, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, double *x, int n)
{
    if (!facc_aligned(x, 8))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, n);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, x);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(double *x, int n)
{
    size_t points = (size_t)n;
    return facc_possible(points) && facc_fast(points, x, n);
}

void facc_facc_tests_1d0b0b57_closed_dct(double *x, int n)
{
    int done = facc_take(x, n);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        closed_dct(x, n);
}
