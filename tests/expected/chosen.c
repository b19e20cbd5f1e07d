/* FACC's adapter for lines 30 to 33 of locals.c, in `chosen`.
 *
 * Found: A complex DFT of 32 points, in place on `z` (interleaved float). With `is_backward` = 1
 * and `is_done` = 1 or `is_backward` = 1 and `is_done` = 0, it has sign +, scale 1, bit-reversed
 * input. With `is_backward` = 0 and `is_done` = 1 or `is_backward` = 0 and `is_done` = 0, it has
 * sign -, scale 1, bit-reversed input.
 *
 * Sizes: 32.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

int facc_facc_tests_8f546d59_region0_chosen_0(float *z, _Bool is_backward, _Bool is_done,
    void *arg3);
FACC_INLINE int facc_original(float *z, _Bool is_backward, _Bool is_done, void *arg3)
{
    return facc_facc_tests_8f546d59_region0_chosen_0(z, is_backward, is_done, arg3);
}
FACC_COUNTER(facc_calls, "hosts", "chosen");

FACC_INLINE int facc_verified(size_t points)
{
    return points == 32;
}

/* Which of the verified settings this is, or -1. */
FACC_INLINE int facc_mode(_Bool is_backward, _Bool is_done)
{
    if (is_backward == 1 && is_done == 1)
        return 0;
    if (is_backward == 1 && is_done == 0)
        return 0;
    if (is_backward == 0 && is_done == 1)
        return 1;
    if (is_backward == 0 && is_done == 0)
        return 1;
    return -1;
}

FACC_INLINE facc_dft facc_job(size_t points, int mode, const float *z)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 80,
        .scale = 1.0,
        .input = {z, z + 1, 2, FACC_F32, FACC_BIT_REVERSED},
        .output = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    if (mode == 1) {
        job.sign = -1;
    }
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int *result, int mode, size_t points, float *z, _Bool is_backward,
    _Bool is_done, void *arg3)
{
    if (!facc_aligned(z, 4))
        return 0;
    facc_dft job = facc_job(points, mode, z);
    if (!facc_run(&job)) {
        return 0;
    }
    FACC_FIELD(_Bool, arg3, 0) = 1;
    *result = 0;
    return 1;
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int *result, float *z, _Bool is_backward, _Bool is_done, void *arg3)
{
    if (!arg3)
        return 0;
    int mode = facc_mode(is_backward, is_done);
    if (mode < 0)
        return -1;
    size_t points = 32;
    return facc_verified(points) && facc_fast(result, mode, points, z, is_backward, is_done,
        arg3);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_8f546d59_region0_chosen_0_fast(int *result, float *z, _Bool is_backward,
    _Bool is_done, void *arg3)
{
    if (facc_held)
        return 0;
    int done = facc_take(result, z, is_backward, is_done, arg3);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
