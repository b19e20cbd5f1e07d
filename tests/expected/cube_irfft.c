/* FACC's adapter for `cube_irfft`, at line 70 of grids.c.
 *
 * Found: A real DFT of `n` by `n` by `n` points, from `bins` (float) to `x` (float). It has scale 1
 * and the spectrum as its input (Re of bin 1 at 2 and on by 2; Im of bin 1 at 3 and on by 2; bin 0
 * at 0; bin N/2 at N; nothing at 1; nothing at N+1).
 *
 * Sizes: 16, 32; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void cube_irfft(const float *bins, float *x, int n);
FACC_COUNTER(facc_calls, "grids", "cube_irfft");
/* For real samples, `points` counts pairs. */

FACC_INLINE int facc_verified(size_t points)
{
    switch (points) {
    case 8: case 16:
        return 1;
    }
    return 0;
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible(size_t points)
{
    return (points >= 17 && points <= 4194304 && facc_power_of_two(points))
        || facc_verified(points);
}

static const facc_packing facc_packing_0 = {{2, 2}, 6, {
    {0, {0, 2}, 2, FACC_INNER, FACC_RE, 1.0},
    {0, {0, 3}, 2, FACC_INNER, FACC_IM, 1.0},
    {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1.0},
    {0, {2, 0}, 0, FACC_LAST, FACC_RE, 1.0},
    {0, {0, 1}, 0, FACC_FIRST, FACC_IM, 0.0},
    {0, {2, 1}, 0, FACC_FIRST, FACC_IM, 0.0},
}};

FACC_INLINE facc_dft facc_job(size_t points, const float *bins, const float *x,
    facc_rows *spacing)
{
    *spacing = (facc_rows){((2 * points) * (2 * points)), (2 * points), {(2 * points + 2), 0, 0}, {2 * points, 0, 0}};
    facc_dft job = {
        .n = 2 * points,
        .sign = 1,
        .range = 80,
        .scale = 1.0,
        .input = {bins, NULL, 1, FACC_F32, FACC_NATURAL},
        .output = {x, NULL, 1, FACC_F32, FACC_NATURAL},
        .packing = &facc_packing_0,
        .rows = spacing,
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
    void *bins = facc_trial_buffer(trial, 8 * points + 8 + (((2 * points) * (2 * points)) - 1) * (8 * points + 8), 0);
    void *x = facc_trial_buffer(trial, 8 * points + (((2 * points) * (2 * points)) - 1) * 8 * points, 0);
    facc_rows spacing;
    facc_dft job = facc_job(points, bins, x, &spacing);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        cube_irfft(bins, x, n);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-6, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const float *bins, float *x, int n)
{
    if (!facc_modest((2 * points) * (2 * points))
        || !facc_aligned(bins, 4)
        || !facc_aligned(x, 4)
        || !facc_apart(bins, 8 * points + 8 + (((2 * points) * (2 * points)) - 1) * (8 * points + 8), x, 8 * points + (((2 * points) * (2 * points)) - 1) * 8 * points))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, n);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_rows spacing;
    facc_dft job = facc_job(points, bins, x, &spacing);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const float *bins, float *x, int n)
{
    size_t points = facc_from_reals(n);
    return facc_possible(points) && facc_fast(points, bins, x, n);
}

void facc_facc_tests_da732dd7_cube_irfft(const float *bins, float *x, int n)
{
    int done = facc_take(bins, x, n);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        cube_irfft(bins, x, n);
}
