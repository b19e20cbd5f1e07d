/* FACC's adapter for `channels_fft`, at line 17 of shapes.c.
 *
 * Found: A batch of `channels` complex DFTs of `n` points, in place on `z` (interleaved float, at a
 * stride of `channels`). It has sign +, scale 1.
 *
 * Sizes: powers of two from 16 to 16384; larger powers of two are checked at their first call; each
 * stride and count of rows is checked at its first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void channels_fft(float *z, int channels, int n);
FACC_COUNTER(facc_calls, "shapes", "channels_fft");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 16 && points <= 16384 && facc_power_of_two(points);
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible(size_t points)
{
    return (points >= 16385 && points <= 4194304 && facc_power_of_two(points))
        || facc_verified(points);
}

FACC_INLINE facc_dft facc_job(size_t points, size_t rows, const float *z, facc_rows *spacing)
{
    *spacing = (facc_rows){rows, 0, {2, 0, 0}, {2, 0, 0}};
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 80,
        .scale = 1.0,
        .input = {z, z + 1, 2 * rows, FACC_F32, FACC_NATURAL},
        .output = {z, z + 1, 2 * rows, FACC_F32, FACC_NATURAL},
        .rows = spacing,
        .only_powers_of_two = 1,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, size_t rows, int channels,
    int n)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *z = facc_trial_buffer(trial, 8 * points + (points - 1) * (rows - 1) * 8 + (rows - 1) * 8, 0);
    facc_rows spacing;
    facc_dft job = facc_job(points, rows, z, &spacing);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        channels_fft(z, channels, n);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, float *z, int channels, int n)
{
    size_t rows = (size_t)channels;
    if (!facc_modest(rows) || !facc_aligned(z, 4))
        return 0;
    if (!facc_verified(points) || rows != 1) {
        facc_shape shape = {{0, points, rows}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, rows, channels, n);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_rows spacing;
    facc_dft job = facc_job(points, rows, z, &spacing);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(float *z, int channels, int n)
{
    size_t points = (size_t)n;
    return facc_possible(points) && facc_fast(points, z, channels, n);
}

void facc_facc_tests_318e4b30_channels_fft(float *z, int channels, int n)
{
    int done = facc_take(z, channels, n);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        channels_fft(z, channels, n);
}
