/* FACC's adapter for `never_recalled`, at line 71 of recalled.c.
 *
 * Found: A batch of `rows` complex DFTs of `n` points, from `in` (interleaved float) to `out`
 * (interleaved float). It has sign -, scale 1.
 *
 * Sizes: powers of two from 32 to 512; each stride and count of rows is checked at its first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls; its private state changes no
 * result. Any other size, flag, overlap or null pointer, and samples that are not finite or are
 * beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void never_recalled(const float *in, float *out, int n, int rows_);
FACC_COUNTER(facc_calls, "recalled", "never_recalled");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 32 && points <= 512 && facc_power_of_two(points);
}

FACC_INLINE facc_dft facc_job(size_t points, size_t rows, const float *in, const float *out,
    facc_rows *spacing)
{
    *spacing = (facc_rows){rows, 0, {2 * points, 0, 0}, {2 * points, 0, 0}};
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {in, in + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {out, out + 1, 2, FACC_F32, FACC_NATURAL},
        .rows = spacing,
        .only_powers_of_two = 1,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, size_t rows, int aliased,
    int n, int rows_)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *in = facc_trial_buffer(trial, 8 * points + (rows - 1) * 8 * points, 0);
    void *out = aliased ? in : facc_trial_buffer(trial, 8 * points + (rows - 1) * 8 * points, 0);
    facc_rows spacing;
    facc_dft job = facc_job(points, rows, in, out, &spacing);
    /* The first call may build a table, and the second use it. */
    int passed = 1, powers[] = {0, 0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 3; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        never_recalled(in, out, n, rows_);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const float *in, float *out, int n, int rows_)
{
    size_t rows = (size_t)rows_;
    int aliased = out == in;
    if (!facc_modest(rows)
        || !facc_aligned(in, 4)
        || !facc_aligned(out, 4)
        || !(aliased || facc_apart(in, 8 * points + (rows - 1) * 8 * points, out, 8 * points + (rows - 1) * 8 * points)))
        return 0;
    if (rows != 1) {
        facc_shape shape = {{aliased, points, rows}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, rows, aliased, n, rows_);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_rows spacing;
    facc_dft job = facc_job(points, rows, in, out, &spacing);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const float *in, float *out, int n, int rows_)
{
    size_t points = (size_t)n;
    return facc_verified(points) && facc_fast(points, in, out, n, rows_);
}

void facc_facc_tests_dc9f91ea_never_recalled(const float *in, float *out, int n, int rows_)
{
    int done = facc_take(in, out, n, rows_);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        never_recalled(in, out, n, rows_);
}
