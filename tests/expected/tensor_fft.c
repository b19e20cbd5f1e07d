/* FACC's adapter for `tensor_fft`, at line 88 of grids.c.
 *
 * Found: A complex DFT of `nz` by `ny` by `nx` points, in place on `z` (interleaved float, by row
 * pointers). It has sign -, scale 1.
 *
 * Sizes: powers of two from 8 to 32; larger powers of two are checked at their first call; each
 * stride and count of rows is checked at its first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void tensor_fft(void *z, int nz, int ny, int nx);
FACC_COUNTER(facc_calls, "grids", "tensor_fft");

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

FACC_INLINE facc_dft facc_job(size_t points, size_t rows, size_t planes, const void *z,
    facc_rows *spacing)
{
    *spacing = (facc_rows){(planes * rows), planes, {0, 0, 1}, {0, 0, 1}};
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {(*(void *const *)z), (*(void *const *)z), 2, FACC_F32, FACC_NATURAL},
        .output = {(*(void *const *)z), (*(void *const *)z), 2, FACC_F32, FACC_NATURAL},
        .rows = spacing,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, size_t rows, size_t planes,
    int nz, int ny, int nx)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *z = facc_trial_planes(trial, planes, rows, 8 * points, 0);
    facc_rows spacing;
    facc_dft job = facc_job(points, rows, planes, z, &spacing);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        tensor_fft(z, nz, ny, nx);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-6, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, void *z, int nz, int ny, int nx)
{
    size_t rows = (size_t)ny;
    size_t planes = (size_t)nz;
    if (!facc_modest(rows)
        || !facc_modest(planes)
        || !(facc_possible(rows) || (rows <= 8 && facc_power_of_two(rows)))
        || !(facc_possible(planes) || (planes <= 8 && facc_power_of_two(planes)))
        || !facc_modest(planes * rows)
        || !facc_grid_gains(points, rows, planes, 200, 16)
        || !facc_aligned(z, 8))
        return 0;
    for (size_t plane = 0; plane < planes; plane++)
        if (!((void ***)z)[plane] || ((void ***)z)[plane] != ((void ***)z)[0] + plane * rows)
            return 0;
    if (!facc_verified(points) || rows != points || planes != points) {
        facc_shape shape = {{0, points, rows, planes}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, rows, planes, nz, ny, nx);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_rows spacing;
    facc_dft job = facc_job(points, rows, planes, z, &spacing);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(void *z, int nz, int ny, int nx)
{
    size_t points = (size_t)nx;
    return facc_possible(points) && facc_fast(points, z, nz, ny, nx);
}

void facc_facc_tests_da732dd7_tensor_fft(void *z, int nz, int ny, int nx)
{
    int done = facc_take(z, nz, ny, nx);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        tensor_fft(z, nz, ny, nx);
}
