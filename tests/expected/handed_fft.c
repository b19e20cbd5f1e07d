/* FACC's adapter for `handed_fft`, at line 22 of records.c.
 *
 * Found: A complex DFT of `n` points, from `in` (interleaved double) to a new `(*out)` (interleaved
 * double). It has sign -, scale 1, and returns `n`.
 *
 * Sizes: powers of two from 8 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

int handed_fft(const double *in, void *out, int n);
FACC_COUNTER(facc_calls, "records", "handed_fft");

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

FACC_INLINE facc_dft facc_job(size_t points, const double *in, const double *new_out)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 900,
        .scale = 1.0,
        .input = {in, in + 1, 2, FACC_F64, FACC_NATURAL},
        .output = {new_out, new_out + 1, 2, FACC_F64, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, void *out, int n)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *in = facc_trial_buffer(trial, 16 * points, 0);
    void *new_out = facc_trial_buffer(trial, 16 * points, 0);
    out = facc_trial_copy(trial, out, sizeof(void *));
    facc_dft job = facc_job(points, in, new_out);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        FACC_FIELD(void *, out, 0) = NULL;
        facc_trial_watch(trial);
        passed = handed_fft(in, out, n) == (n);
        facc_trial_excuse(trial, (char *)out + 0, sizeof(void *));
        passed = passed
            && facc_trial_adopt(new_out, FACC_FIELD(void *, out, 0), 16 * points)
            && facc_trial_judge(trial, &job, facc_tolerance(1e-10, 1e-15, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int *result, size_t points, const double *in, void *out, int n)
{
    if (!facc_aligned(in, 8) || !out)
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, out, n);
        if (verdict != FACC_PASSED)
            return 0;
    }
    void *new_out = facc_allocate(16 * points);
    facc_dft job = facc_job(points, in, new_out);
    if (!new_out || !facc_run(&job)) {
        facc_release(new_out);
        return 0;
    }
    FACC_FIELD(void *, out, 0) = new_out;
    *result = n;
    return 1;
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int *result, const double *in, void *out, int n)
{
    size_t points = (size_t)n;
    return facc_possible(points) && facc_fast(result, points, in, out, n);
}

int facc_facc_tests_6f0b1590_handed_fft(const double *in, void *out, int n)
{
    int result;
    int done = facc_take(&result, in, out, n);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0 ? result : handed_fft(in, out, n);
}
