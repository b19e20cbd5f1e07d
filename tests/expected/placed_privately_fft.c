/* FACC's adapter for `placed_privately_fft`, at line 35 of placed.c.
 *
 * Found: A complex DFT of `n` points, from `in` (interleaved float) to `z` (interleaved float),
 * with a plan from `placed_privately_new`. It has sign -, scale 1.
 *
 * Sizes: powers of two from 16 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

void placed_privately_fft(void *plan, const float *in, float *z);
FACC_COUNTER(facc_calls, "placed", "placed_privately_fft");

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

/* Which of the verified settings this is, or -1. */
FACC_INLINE int facc_mode(void *plan)
{
    if (!plan)
        return -1;
    if (FACC_FIELD(int, plan, 4 /* repeats */) == 1
        && FACC_FIELD(void *, plan, 8 /* work */) != NULL
        && FACC_FIELD(void *, plan, 16 /* gains */) != NULL)
        return 0;
    return -1;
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
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int aliased, void *plan)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *in = facc_trial_buffer(trial, 8 * points, 0);
    void *z = aliased ? in : facc_trial_buffer(trial, 8 * points, 0);
    facc_dft job = facc_job(points, in, z);
    /* The first call may build a table, and the second use it. */
    int passed = 1, powers[] = {0, 0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 3; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        placed_privately_fft(plan, in, z);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, void *plan, const float *in, float *z)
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
            verdict = facc_try(&shape, points, aliased, plan);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, in, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(void *plan, const float *in, float *z)
{
    int mode = facc_mode(plan);
    if (mode < 0)
        return -1;
    size_t points = (size_t)FACC_FIELD(int, plan, 0 /* n */);
    return facc_possible(points) && facc_fast(points, plan, in, z);
}

void facc_facc_tests_385a8477_placed_privately_fft(void *plan, const float *in, float *z)
{
    int done = facc_take(plan, in, z);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        placed_privately_fft(plan, in, z);
}
