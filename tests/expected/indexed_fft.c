/* FACC's adapter for `indexed_fft`, at line 170 of latched.c.
 *
 * Found: A complex DFT of `n` points, in place on `z` (interleaved float). It has sign -, scale 1,
 * bit-reversed output, and returns 0.
 *
 * Sizes: powers of two from 32 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls; its private state changes no
 * result. Any other size, flag, overlap or null pointer, and samples that are not finite or are
 * beyond 2^80 either way, go to the original.
 */
#include "facc.h"

int indexed_fft(float *z, int n);
FACC_COUNTER(facc_calls, "latched", "indexed_fft");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 32 && points <= 16384 && facc_power_of_two(points);
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible(size_t points)
{
    return (points >= 16385 && points <= 4194304 && facc_power_of_two(points))
        || facc_verified(points);
}

FACC_INLINE facc_dft facc_job(size_t points, const float *z)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {z, z + 1, 2, FACC_F32, FACC_BIT_REVERSED},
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
    void *z = facc_trial_buffer(trial, 8 * points, 0);
    facc_dft job = facc_job(points, z);
    /* The first call may build a table, and the second use it. */
    int passed = 1, powers[] = {0, 0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 3; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        passed = indexed_fft(z, n) == (0);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int *result, size_t points, float *z, int n)
{
    if (!facc_aligned(z, 4))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, n);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, z);
    *result = 0;
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int *result, float *z, int n)
{
    size_t points = (size_t)n;
    return facc_possible(points) && facc_fast(result, points, z, n);
}

int facc_facc_tests_3c0198c1_indexed_fft(float *z, int n)
{
    int result;
    int done = facc_take(&result, z, n);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0 ? result : indexed_fft(z, n);
}
