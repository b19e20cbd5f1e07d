/* FACC's adapter for lines 150 to 151 of regions.c, in `gauged`.
 *
 * Found: A complex DFT of `block->n` points, in place on `block->re` and `block->im` (split float).
 * It has sign -, scale 1.
 *
 * Sizes: powers of two from 8 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

int facc_facc_tests_30dfd543_region0_gauged_1(void *block);
FACC_INLINE int facc_original(void *block)
{
    return facc_facc_tests_30dfd543_region0_gauged_1(block);
}
FACC_COUNTER(facc_calls, "regions", "gauged");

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

FACC_INLINE facc_dft facc_job(size_t points, const float *block_re, const float *block_im)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {block_re, block_im, 1, FACC_F32, FACC_NATURAL},
        .output = {block_re, block_im, 1, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, void *block, int block_n)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *block_re = facc_trial_buffer(trial, 4 * points, 0);
    void *block_im = facc_trial_buffer(trial, 4 * points, 0);
    block = facc_trial_copy(trial, block, 24);
    facc_dft job = facc_job(points, block_re, block_im);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        FACC_FIELD(void *, block, 0) = (void *)block_re;
        FACC_FIELD(void *, block, 8) = (void *)block_im;
        FACC_FIELD(int, block, 16) = block_n;
        facc_trial_spoil((char *)block + 20, sizeof(float));
        facc_trial_watch(trial);
        passed = facc_original(block) == (0);
        passed = passed
            && FACC_FIELD(int, block, 16) == block_n
            && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int *result, size_t points, void *block, float *block_re,
    float *block_im, int block_n)
{
    if (!facc_aligned(block_re, 4)
        || !facc_aligned(block_im, 4)
        || !facc_apart(block_re, 4 * points, block_im, 4 * points))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, block, block_n);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, block_re, block_im);
    *result = 0;
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int *result, void *block)
{
    if (!block)
        return 0;
    float *block_re = FACC_FIELD(void *, block, 0);
    float *block_im = FACC_FIELD(void *, block, 8);
    int block_n = FACC_FIELD(int, block, 16);
    size_t points = (size_t)block_n;
    return facc_possible(points) && facc_fast(result, points, block, block_re, block_im,
        block_n);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_30dfd543_region0_gauged_1_fast(int *result, void *block)
{
    if (facc_held)
        return 0;
    int done = facc_take(result, block);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
