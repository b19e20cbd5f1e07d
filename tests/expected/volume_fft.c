/* FACC's adapter for `volume_fft`, at line 60 of grids.c.
 *
 * Found: A complex DFT of `nz` by `ny` by `nx` points, in place on `z` (interleaved float). It has
 * sign -, scale 1.
 *
 * Sizes: powers of two from 8 to 32; larger powers of two are checked at their first call; each
 * stride and count of rows is checked at its first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void volume_fft(float *z, int nx, int ny, int nz);
FACC_COUNTER(facc_calls, "grids", "volume_fft");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 32 && facc_power_of_two(points);
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible(size_t points)
{
    return (points >= 33 && points <= 4194304 && facc_power_of_two(points))
        || facc_verified(points);
}

FACC_INLINE facc_dft facc_job(size_t points, size_t rows, size_t planes, const float *z,
    facc_rows *spacing)
{
    *spacing = (facc_rows){(planes * rows), planes, {2 * points, 0, 0}, {2 * points, 0, 0}};
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .rows = spacing,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, size_t rows, size_t planes,
    int nx, int ny, int nz)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *z = facc_trial_buffer(trial, 8 * points + ((planes * rows) - 1) * 8 * points, 0);
    facc_rows spacing;
    facc_dft job = facc_job(points, rows, planes, z, &spacing);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        volume_fft(z, nx, ny, nz);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-6, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, float *z, int nx, int ny, int nz)
{
    size_t rows = (size_t)ny;
    size_t planes = (size_t)nz;
    if (!facc_modest(rows)
        || !facc_modest(planes)
        || !(facc_possible(rows) || (rows <= 8 && facc_power_of_two(rows)))
        || !(facc_possible(planes) || (planes <= 8 && facc_power_of_two(planes)))
        || !facc_modest(planes * rows)
        || !facc_grid_gains(points, rows, planes, 200, 16)
        || !facc_aligned(z, 4))
        return 0;
    if (!facc_verified(points) || rows != points || planes != points) {
        facc_shape shape = {{0, points, rows, planes}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, rows, planes, nx, ny, nz);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_rows spacing;
    facc_dft job = facc_job(points, rows, planes, z, &spacing);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(float *z, int nx, int ny, int nz)
{
    size_t points = (size_t)nx;
    return facc_possible(points) && facc_fast(points, z, nx, ny, nz);
}

void facc_facc_tests_da732dd7_volume_fft(float *z, int nx, int ny, int nz)
{
    int done = facc_take(z, nx, ny, nz);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        volume_fft(z, nx, ny, nz);
}
