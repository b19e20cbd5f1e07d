/* FACC's adapter for `mirrored_rfft`, at line 61 of real.c.
 *
 * Found: A real DFT of `n` points, from `x` (double) to `re` and `im` (split double). It has scale
 * 1 and the spectrum as its output (Re of bin 1 at 1 of the first and on by 1; Im of bin 1 at 1 of
 * the second and on by 1; Re of bin 1 at N-1 of the first and on by -1; Im of bin 1 times -1 at N-1
 * of the second and on by -1; bin 0 at 0 of the first; bin N/2 at N/2 of the first; nothing at 0 of
 * the second; nothing at N/2 of the second).
 *
 * Sizes: powers of two from 16 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

void mirrored_rfft(const double *x, double *re, double *im, int n);
FACC_COUNTER(facc_calls, "real", "mirrored_rfft");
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

static const facc_packing facc_packing_0 = {{2, 0}, 8, {
    {0, {0, 1}, 1, FACC_INNER, FACC_RE, 1.0},
    {1, {0, 1}, 1, FACC_INNER, FACC_IM, 1.0},
    {0, {2, -1}, -1, FACC_INNER, FACC_RE, 1.0},
    {1, {2, -1}, -1, FACC_INNER, FACC_IM, -1.0},
    {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1.0},
    {0, {1, 0}, 0, FACC_LAST, FACC_RE, 1.0},
    {1, {0, 0}, 0, FACC_FIRST, FACC_IM, 0.0},
    {1, {1, 0}, 0, FACC_FIRST, FACC_IM, 0.0},
}};

FACC_INLINE facc_dft facc_job(size_t points, const double *x, const double *re,
    const double *im)
{
    facc_dft job = {
        .n = 2 * points,
        .sign = -1,
        .range = 900,
        .scale = 1.0,
        .input = {x, NULL, 1, FACC_F64, FACC_NATURAL},
        .output = {re, im, 1, FACC_F64, FACC_NATURAL},
        .packing = &facc_packing_0,
        .only_powers_of_two = 1,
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
    void *x = facc_trial_buffer(trial, 16 * points, 0);
    void *re = facc_trial_buffer(trial, 16 * points, 0);
    void *im = facc_trial_buffer(trial, 16 * points, 0);
    facc_dft job = facc_job(points, x, re, im);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        mirrored_rfft(x, re, im, n);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-10, 1e-15, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const double *x, double *re, double *im, int n)
{
    if (!facc_aligned(x, 8)
        || !facc_aligned(re, 8)
        || !facc_aligned(im, 8)
        || !facc_apart(x, 16 * points, re, 16 * points)
        || !facc_apart(x, 16 * points, im, 16 * points)
        || !facc_apart(re, 16 * points, im, 16 * points))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, n);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, x, re, im);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const double *x, double *re, double *im, int n)
{
    size_t points = facc_from_reals(n);
    return facc_possible(points) && facc_fast(points, x, re, im, n);
}

void facc_facc_tests_b1b500e6_mirrored_rfft(const double *x, double *re, double *im, int n)
{
    int done = facc_take(x, re, im, n);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        mirrored_rfft(x, re, im, n);
}
