/* FACC's adapter for `unlisted_rfft`, at line 70 of real.c.
 *
 * Found: A real DFT of `n` points, from `x` (float) to `y` (float). It has scale 1 and the spectrum
 * as its output (Re of bin 1 at N-1 and on by -1; Im of bin 1 times -2 at 0 and on by 1; bin 0
 * times -1 at N/2; bin N/2 times 0.5 at N/2-1).
 *
 * Sizes: powers of two from 16 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void unlisted_rfft(const float *x, float *y, int n);
FACC_COUNTER(facc_calls, "real", "unlisted_rfft");
/* For real samples, `points` counts pairs. */

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 8192 && facc_power_of_two(points);
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible(size_t points)
{
    return (points >= 8193 && points <= 4194304 && facc_power_of_two(points))
        || facc_verified(points);
}

static const facc_packing facc_packing_0 = {{2, 0}, 4, {
    {0, {2, -1}, -1, FACC_INNER, FACC_RE, 1.0},
    {0, {0, 0}, 1, FACC_INNER, FACC_IM, -2.0},
    {0, {1, 0}, 0, FACC_FIRST, FACC_RE, -1.0},
    {0, {1, -1}, 0, FACC_LAST, FACC_RE, 0.5},
}};

FACC_INLINE facc_dft facc_job(size_t points, const float *x, const float *y)
{
    facc_dft job = {
        .n = 2 * points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {x, NULL, 1, FACC_F32, FACC_NATURAL},
        .output = {y, NULL, 1, FACC_F32, FACC_NATURAL},
        .packing = &facc_packing_0,
        .precise = 1,
        .only_powers_of_two = 1,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int aliased, int n)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *x = facc_trial_buffer(trial, 8 * points, 0);
    void *y = aliased ? x : facc_trial_buffer(trial, 8 * points, 0);
    facc_dft job = facc_job(points, x, y);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        unlisted_rfft(x, y, n);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-8, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const float *x, float *y, int n)
{
    int aliased = y == x;
    if (!facc_aligned(x, 4)
        || !facc_aligned(y, 4)
        || !(aliased || facc_apart(x, 8 * points, y, 8 * points)))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{aliased, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, aliased, n);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, x, y);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const float *x, float *y, int n)
{
    size_t points = facc_from_reals(n);
    return facc_possible(points) && facc_fast(points, x, y, n);
}

void facc_facc_tests_b1b500e6_unlisted_rfft(const float *x, float *y, int n)
{
    int done = facc_take(x, y, n);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        unlisted_rfft(x, y, n);
}
