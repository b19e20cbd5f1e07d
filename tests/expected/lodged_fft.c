/* FACC's adapter for lines 11 to 14 of lodged.c, in `lodged_fft`.
 *
 * Found: A complex DFT of `n` points, from `in` (interleaved float) to `z` (interleaved float). It
 * has sign -, scale 1.
 *
 * Sizes: powers of two from 8 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

int facc_facc_tests_9d6712c7_region0_lodged_fft_2(const float *in, int n, float *z);
FACC_INLINE int facc_original(const float *in, int n, float *z)
{
    return facc_facc_tests_9d6712c7_region0_lodged_fft_2(in, n, z);
}
FACC_COUNTER(facc_calls, "lodged", "lodged_fft");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 16384 && facc_power_of_two(points);
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible(size_t points)
{
    return (points >= 16385 && points <= 4194304 && facc_power_of_two(points))
        || facc_verified(points);
}

FACC_INLINE facc_dft facc_job(size_t points, const float *in, const float *z)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {in, in + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int aliased, int n)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *in = facc_trial_buffer(trial, 8 * points, 0);
    void *z = aliased ? in : facc_trial_buffer(trial, 8 * points, 0);
    facc_dft job = facc_job(points, in, z);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        passed = facc_original(in, n, z) == (0);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int *result, size_t points, const float *in, int n, float *z)
{
    int aliased = z == in;
    if (!facc_aligned(in, 4)
        || !facc_aligned(z, 4)
        || !(aliased || facc_apart(in, 8 * points, z, 8 * points)))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{aliased, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, aliased, n);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, in, z);
    *result = 0;
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int *result, const float *in, int n, float *z)
{
    size_t points = (size_t)n;
    return facc_possible(points) && facc_fast(result, points, in, n, z);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_9d6712c7_region0_lodged_fft_2_fast(int *result, const float *in, int n,
    float *z)
{
    if (facc_held)
        return 0;
    int done = facc_take(result, in, n, z);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
