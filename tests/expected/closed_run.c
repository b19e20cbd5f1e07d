/* FACC's adapter for lines 32 to 32 of plans.c, in `closed_run`.
 *
 * Found: A complex DFT of `n` points, in place on `z` (interleaved float). It has sign +, scale 1.
 *
 * Sizes: powers of two from 8 to 2048, and 12, 15, 20, 24, 27, 30, 48, 49, 60, 80, 96, 97, 100,
 * 120, 160, 240, 480, 960; other sizes from 16 to 4194304 are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

int facc_facc_tests_8f546d59_region1_closed_run_1(float *z, float *work, int n);
FACC_INLINE int facc_original(float *z, float *work, int n)
{
    return facc_facc_tests_8f546d59_region1_closed_run_1(z, work, n);
}
FACC_COUNTER(facc_calls, "hosts", "closed_run");

FACC_INLINE int facc_verified(size_t points)
{
    if (FACC_LIKELY(points >= 8 && points <= 2048 && facc_power_of_two(points)))
        return 1;
    switch (points) {
    case 12: case 15: case 20: case 24: case 27: case 30: case 48: case 49: case 60: case 80:
    case 96: case 97: case 100: case 120: case 160: case 240: case 480: case 960:
        return 1;
    }
    return 0;
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible(size_t points)
{
    return (points >= 16 && points <= 4194304) || facc_verified(points);
}

FACC_INLINE facc_dft facc_job(size_t points, const float *z)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 80,
        .scale = 1.0,
        .input = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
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
    void *work = facc_trial_buffer(trial, 8 * points, 1);
    void *z = facc_trial_buffer(trial, 8 * points, 0);
    facc_dft job = facc_job(points, z);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        passed = facc_original(z, work, n) == (0);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int *result, size_t points, float *z, float *work, int n)
{
    if (!facc_aligned(z, 4)
        || !facc_aligned(work, 4)
        || !facc_apart(z, 8 * points, work, 8 * points))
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
FACC_INLINE int facc_take(int *result, float *z, float *work, int n)
{
    size_t points = (size_t)n;
    return facc_possible(points) && facc_fast(result, points, z, work, n);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_8f546d59_region1_closed_run_1_fast(int *result, float *z, float *work,
    int n)
{
    if (facc_held)
        return 0;
    int done = facc_take(result, z, work, n);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
