/* FACC's adapter for `filled_always`, at line 24 of unfilled.c.
 *
 * Found: A complex DFT of `n` points, from `in` (interleaved float, at a stride of `stride`) to
 * `out` (interleaved float). It has sign -, scale 1.
 *
 * Sizes: powers of two from 16 to 256; each stride and count of rows is checked at its first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls; its private state changes no
 * result. Any other size, flag, overlap or null pointer, and samples that are not finite or are
 * beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void filled_always(const float *in, float *out, int n, int stride_);
FACC_COUNTER(facc_calls, "unfilled", "filled_always");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 16 && points <= 256 && facc_power_of_two(points);
}

FACC_INLINE facc_dft facc_job(size_t points, size_t stride, const float *in, const float *out)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {in, in + 1, 2 * stride, FACC_F32, FACC_NATURAL},
        .output = {out, out + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, size_t stride, int n,
    int stride_)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *in = facc_trial_buffer(trial, 8 * points + (points - 1) * (stride - 1) * 8, 0);
    void *out = facc_trial_buffer(trial, 8 * points, 0);
    facc_dft job = facc_job(points, stride, in, out);
    /* The first call may build a table, and the second use it. */
    int passed = 1, powers[] = {0, 0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 3; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        filled_always(in, out, n, stride_);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const float *in, float *out, int n, int stride_)
{
    size_t stride = (size_t)stride_;
    if (!facc_modest(stride)
        || !facc_aligned(in, 4)
        || !facc_aligned(out, 4)
        || !facc_apart(in, 8 * points + (points - 1) * (stride - 1) * 8, out, 8 * points))
        return 0;
    if (stride != 1) {
        facc_shape shape = {{0, points, stride}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, stride, n, stride_);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, stride, in, out);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const float *in, float *out, int n, int stride_)
{
    size_t points = (size_t)n;
    return facc_verified(points) && facc_fast(points, in, out, n, stride_);
}

void facc_facc_tests_4014c0e9_filled_always(const float *in, float *out, int n, int stride_)
{
    int done = facc_take(in, out, n, stride_);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        filled_always(in, out, n, stride_);
}
