/* FACC's adapter for `image_rfft`, at line 39 of grids.c.
 *
 * Found: A real DFT of `height` by `width` points, from `image` (float) to `bins` (float). It has
 * scale 1 and the spectrum as its output (Re of bin 1 at 2 and on by 2; Im of bin 1 at 3 and on by
 * 2; bin 0 at 0; bin N/2 at N; nothing at 1; nothing at N+1).
 *
 * Sizes: powers of two from 16 to 256; larger powers of two are checked at their first call; each
 * stride and count of rows is checked at its first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void image_rfft(const float *image, float *bins, int height, int width);
FACC_COUNTER(facc_calls, "grids", "image_rfft");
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

static const facc_packing facc_packing_0 = {{2, 2}, 6, {
    {0, {0, 2}, 2, FACC_INNER, FACC_RE, 1.0},
    {0, {0, 3}, 2, FACC_INNER, FACC_IM, 1.0},
    {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1.0},
    {0, {2, 0}, 0, FACC_LAST, FACC_RE, 1.0},
    {0, {0, 1}, 0, FACC_FIRST, FACC_IM, 0.0},
    {0, {2, 1}, 0, FACC_FIRST, FACC_IM, 0.0},
}};

FACC_INLINE facc_dft facc_job(size_t points, size_t rows, const float *image, const float *bins,
    facc_rows *spacing)
{
    *spacing = (facc_rows){rows, 1, {2 * points, 0, 0}, {(2 * points + 2), 0, 0}};
    facc_dft job = {
        .n = 2 * points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {image, NULL, 1, FACC_F32, FACC_NATURAL},
        .output = {bins, NULL, 1, FACC_F32, FACC_NATURAL},
        .packing = &facc_packing_0,
        .rows = spacing,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, size_t rows, int height,
    int width)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *image = facc_trial_buffer(trial, 8 * points + (rows - 1) * 8 * points, 0);
    void *bins = facc_trial_buffer(trial, 8 * points + 8 + (rows - 1) * (8 * points + 8), 0);
    facc_rows spacing;
    facc_dft job = facc_job(points, rows, image, bins, &spacing);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        image_rfft(image, bins, height, width);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const float *image, float *bins, int height,
    int width)
{
    size_t rows = (size_t)height;
    if (!facc_modest(rows)
        || !(facc_possible(rows) || (rows <= 8 && facc_power_of_two(rows)) || (rows % 2 == 0 && facc_possible(rows / 2)))
        || !facc_grid_gains(points, rows, 1, 400, 16)
        || !facc_aligned(image, 4)
        || !facc_aligned(bins, 4)
        || !facc_apart(image, 8 * points + (rows - 1) * 8 * points, bins, 8 * points + 8 + (rows - 1) * (8 * points + 8)))
        return 0;
    if (!facc_verified(points) || rows != 2 * points) {
        facc_shape shape = {{0, points, rows}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, rows, height, width);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_rows spacing;
    facc_dft job = facc_job(points, rows, image, bins, &spacing);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const float *image, float *bins, int height, int width)
{
    size_t points = facc_from_reals(width);
    return facc_possible(points) && facc_fast(points, image, bins, height, width);
}

void facc_facc_tests_da732dd7_image_rfft(const float *image, float *bins, int height,
    int width)
{
    int done = facc_take(image, bins, height, width);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        image_rfft(image, bins, height, width);
}
