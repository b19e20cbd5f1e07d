/* FACC's adapter for `split_fft`, at line 7 of split.c.
 *
 * Found: A complex DFT of 2^`bits` points, in place on `re` and `im` (split double). With `way` =
 * ANALYSE, it has sign -, scale 1. With `way` = SYNTHESISE, it has sign +, scale 1.
 *
 * Sizes: powers of two from 8 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

void split_fft(unsigned char bits, double *re, double *im, unsigned way);
FACC_COUNTER(facc_calls, "split", "split_fft");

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

/* Which of the verified settings this is, or -1. */
FACC_INLINE int facc_mode(unsigned way)
{
    if (way == 3)
        return 0;
    if (way == 7)
        return 1;
    return -1;
}

FACC_INLINE facc_dft facc_job(size_t points, int mode, const double *re, const double *im)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 900,
        .scale = 1.0,
        .input = {re, im, 1, FACC_F64, FACC_NATURAL},
        .output = {re, im, 1, FACC_F64, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    if (mode == 1) {
        job.sign = 1;
    }
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int mode, unsigned char bits,
    unsigned way)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *re = facc_trial_buffer(trial, 8 * points, 0);
    void *im = facc_trial_buffer(trial, 8 * points, 0);
    facc_dft job = facc_job(points, mode, re, im);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        split_fft(bits, re, im, way);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-10, 1e-15, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int mode, size_t points, unsigned char bits, double *re, double *im,
    unsigned way)
{
    if (!facc_aligned(re, 8)
        || !facc_aligned(im, 8)
        || !facc_apart(re, 8 * points, im, 8 * points))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{mode, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, mode, bits, way);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, mode, re, im);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(unsigned char bits, double *re, double *im, unsigned way)
{
    int mode = facc_mode(way);
    if (mode < 0)
        return -1;
    size_t points = facc_from_log2(bits);
    return facc_possible(points) && facc_fast(mode, points, bits, re, im, way);
}

void facc_facc_tests_e42b71ee_split_fft(unsigned char bits, double *re, double *im,
    unsigned way)
{
    int done = facc_take(bits, re, im, way);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        split_fft(bits, re, im, way);
}
