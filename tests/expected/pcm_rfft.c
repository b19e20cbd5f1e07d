/* FACC's adapter for `pcm_rfft`, at line 8 of integers.c.
 *
 * Found: A real DFT of `n` points, from `pcm` (short, at a stride of `channels`) to `bins` (float).
 * It has scale 0.000030517578 and the spectrum as its output (Re of bin 1 at 2 and on by 2; Im of
 * bin 1 at 3 and on by 2; bin 0 at 0; bin N/2 at N; nothing at 1; nothing at N+1).
 *
 * Sizes: powers of two from 16 to 16384; larger powers of two are checked at their first call; each
 * stride and count of rows is checked at its first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^40 either way, go to the original.
 */
#include "facc.h"

void pcm_rfft(const void *pcm, int channels, float *bins, int n);
FACC_COUNTER(facc_calls, "integers", "pcm_rfft");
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

static const facc_packing facc_packing_0 = {{2, 2}, 6, {
    {0, {0, 2}, 2, FACC_INNER, FACC_RE, 1.0},
    {0, {0, 3}, 2, FACC_INNER, FACC_IM, 1.0},
    {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1.0},
    {0, {2, 0}, 0, FACC_LAST, FACC_RE, 1.0},
    {0, {0, 1}, 0, FACC_FIRST, FACC_IM, 0.0},
    {0, {2, 1}, 0, FACC_FIRST, FACC_IM, 0.0},
}};

FACC_INLINE facc_dft facc_job(size_t points, size_t stride, const short *pcm,
    const float *bins)
{
    facc_dft job = {
        .n = 2 * points,
        .sign = -1,
        .range = 40,
        .scale = 3.0517578125e-5,
        .input = {pcm, NULL, stride, FACC_I16, FACC_NATURAL},
        .output = {bins, NULL, 1, FACC_F32, FACC_NATURAL},
        .packing = &facc_packing_0,
        .only_powers_of_two = 1,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, size_t stride, int channels,
    int n)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *pcm = facc_trial_buffer(trial, 4 * points + (2 * points - 1) * (stride - 1) * 2, 0);
    void *bins = facc_trial_buffer(trial, 8 * points + 8, 0);
    facc_dft job = facc_job(points, stride, pcm, bins);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        pcm_rfft(pcm, channels, bins, n);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const void *pcm, int channels, float *bins, int n)
{
    size_t stride = (size_t)channels;
    if (!facc_modest(stride)
        || !facc_aligned(pcm, 4)
        || !facc_aligned(bins, 4)
        || !facc_apart(pcm, 4 * points + (2 * points - 1) * (stride - 1) * 2, bins, 8 * points + 8))
        return 0;
    if (!facc_verified(points) || stride != 1) {
        facc_shape shape = {{0, points, stride}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, stride, channels, n);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, stride, pcm, bins);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const void *pcm, int channels, float *bins, int n)
{
    size_t points = facc_from_reals(n);
    return facc_possible(points) && facc_fast(points, pcm, channels, bins, n);
}

void facc_facc_tests_d86cb0d9_pcm_rfft(const void *pcm, int channels, float *bins, int n)
{
    int done = facc_take(pcm, channels, bins, n);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        pcm_rfft(pcm, channels, bins, n);
}
