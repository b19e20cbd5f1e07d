/* FACC's adapter for `padded_fft2`, at line 47 of grids.c.
 *
 * Found: A real DFT of `ny` by `nx` points, in place on `z` (float). With `back` = 1 or `back` =
 * -1, it has scale 1/N and the spectrum as its input (Re of bin 1 at 2 and on by 2; Im of bin 1 at
 * 3 and on by 2; bin 0 at 0; bin N/2 at N; nothing at 1; nothing at N+1). Or: A real DFT of `ny` by
 * `nx` points, in place on `z` (float). With `back` = 0, it has scale 1 and the spectrum as its
 * output (Re of bin 1 at 2 and on by 2; Im of bin 1 at 3 and on by 2; bin 0 at 0; bin N/2 at N;
 * nothing at 1; nothing at N+1).
 *
 * Sizes: powers of two from 16 to 256; larger powers of two are checked at their first call; each
 * stride and count of rows is checked at its first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void padded_fft2(float *z, int nx, int ny, int back);
FACC_COUNTER(facc_calls, "grids", "padded_fft2");
/* For real samples, `points` counts pairs. */

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 128 && facc_power_of_two(points);
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible(size_t points)
{
    return (points >= 129 && points <= 4194304 && facc_power_of_two(points))
        || facc_verified(points);
}

/* Which of the verified settings this is, or -1. */
FACC_INLINE int facc_mode(int back)
{
    if (back == 1)
        return 0;
    if (back == -1)
        return 1;
    return -1;
}

static const facc_packing facc_packing_0 = {{2, 2}, 6, {
    {0, {0, 2}, 2, FACC_INNER, FACC_RE, 1.0},
    {0, {0, 3}, 2, FACC_INNER, FACC_IM, 1.0},
    {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1.0},
    {0, {2, 0}, 0, FACC_LAST, FACC_RE, 1.0},
    {0, {0, 1}, 0, FACC_FIRST, FACC_IM, 0.0},
    {0, {2, 1}, 0, FACC_FIRST, FACC_IM, 0.0},
}};

FACC_INLINE facc_dft facc_job(size_t points, int mode, size_t rows, const float *z,
    facc_rows *spacing)
{
    *spacing = (facc_rows){rows, 1, {(2 * points + 2), 0, 0}, {(2 * points + 2), 0, 0}};
    facc_dft job = {
        .n = 2 * points,
        .sign = 1,
        .range = 80,
        .scale = 1.0 / (double)((2 * points) * rows),
        .input = {z, NULL, 1, FACC_F32, FACC_NATURAL},
        .output = {z, NULL, 1, FACC_F32, FACC_NATURAL},
        .packing = &facc_packing_0,
        .rows = spacing,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int mode, size_t rows, int nx,
    int ny, int back)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *z = facc_trial_buffer(trial, 8 * points + 8 + (rows - 1) * (8 * points + 8), 1);
    facc_rows spacing;
    facc_dft job = facc_job(points, mode, rows, z, &spacing);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        padded_fft2(z, nx, ny, back);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-6, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int mode, size_t points, float *z, int nx, int ny, int back)
{
    size_t rows = (size_t)ny;
    if (!facc_modest(rows)
        || !(facc_possible(rows) || (rows <= 8 && facc_power_of_two(rows)) || (rows % 2 == 0 && facc_possible(rows / 2)))
        || !facc_grid_gains(points, rows, 1, 400, 32)
        || !facc_aligned(z, 4))
        return 0;
    if (!facc_verified(points) || rows != 2 * points) {
        facc_shape shape = {{mode, points, rows}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, mode, rows, nx, ny, back);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_rows spacing;
    facc_dft job = facc_job(points, mode, rows, z, &spacing);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(float *z, int nx, int ny, int back)
{
    int mode = facc_mode(back);
    if (mode < 0)
        return -1;
    size_t points = facc_from_reals(nx);
    return facc_possible(points) && facc_fast(mode, points, z, nx, ny, back);
}

FACC_INLINE int facc_verified2(size_t points)
{
    return points >= 8 && points <= 128 && facc_power_of_two(points);
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible2(size_t points)
{
    return (points >= 129 && points <= 4194304 && facc_power_of_two(points))
        || facc_verified2(points);
}

/* Which of the verified settings this is, or -1. */
FACC_INLINE int facc_mode2(int back)
{
    if (back == 0)
        return 0;
    return -1;
}

static const facc_packing facc_packing2_0 = {{2, 2}, 6, {
    {0, {0, 2}, 2, FACC_INNER, FACC_RE, 1.0},
    {0, {0, 3}, 2, FACC_INNER, FACC_IM, 1.0},
    {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1.0},
    {0, {2, 0}, 0, FACC_LAST, FACC_RE, 1.0},
    {0, {0, 1}, 0, FACC_FIRST, FACC_IM, 0.0},
    {0, {2, 1}, 0, FACC_FIRST, FACC_IM, 0.0},
}};

FACC_INLINE facc_dft facc_job2(size_t points, size_t rows, const float *z, facc_rows *spacing)
{
    *spacing = (facc_rows){rows, 1, {(2 * points + 2), 0, 0}, {(2 * points + 2), 0, 0}};
    facc_dft job = {
        .n = 2 * points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {z, NULL, 1, FACC_F32, FACC_NATURAL},
        .output = {z, NULL, 1, FACC_F32, FACC_NATURAL},
        .packing = &facc_packing2_0,
        .rows = spacing,
    };
    return job;
}

static facc_verdicts facc_tried2;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try2(const facc_shape *shape, size_t points, size_t rows, int nx, int ny,
    int back)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *z = facc_trial_buffer(trial, 8 * points + 8 + (rows - 1) * (8 * points + 8), 0);
    facc_rows spacing;
    facc_dft job = facc_job2(points, rows, z, &spacing);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        padded_fft2(z, nx, ny, back);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried2, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast2(size_t points, float *z, int nx, int ny, int back)
{
    size_t rows = (size_t)ny;
    if (!facc_modest(rows)
        || !(facc_possible2(rows) || (rows <= 8 && facc_power_of_two(rows)) || (rows % 2 == 0 && facc_possible2(rows / 2)))
        || !facc_grid_gains(points, rows, 1, 400, 16)
        || !facc_aligned(z, 4))
        return 0;
    if (!facc_verified2(points) || rows != 2 * points) {
        facc_shape shape = {{0, points, rows}};
        int verdict = facc_verdict(&facc_tried2, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try2(&shape, points, rows, nx, ny, back);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_rows spacing;
    facc_dft job = facc_job2(points, rows, z, &spacing);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take2(float *z, int nx, int ny, int back)
{
    int mode = facc_mode2(back);
    if (mode < 0)
        return -1;
    size_t points = facc_from_reals(nx);
    return facc_possible2(points) && facc_fast2(points, z, nx, ny, back);
}

void facc_facc_tests_da732dd7_padded_fft2(float *z, int nx, int ny, int back)
{
    int done = facc_take(z, nx, ny, back);
    if (done <= 0) {
        int verdict = facc_take2(z, nx, ny, back);
        done = verdict > done ? verdict : done;
    }
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        padded_fft2(z, nx, ny, back);
}
