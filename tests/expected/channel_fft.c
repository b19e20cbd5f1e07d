/* FACC's adapter for `channel_fft`, at line 11 of records.c.
 *
 * Found: A complex DFT of `c->data->length` points, in place on `c->data->re` and `c->data->im`
 * (split double). With `c->inverse` = 1 or `c->inverse` = -1, it has sign +, scale 1. With
 * `c->inverse` = 0, it has sign -, scale 1.
 *
 * Sizes: powers of two from 8 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

void channel_fft(void *c);
FACC_COUNTER(facc_calls, "records", "channel_fft");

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
FACC_INLINE int facc_mode(int c_inverse)
{
    if (c_inverse == 1)
        return 0;
    if (c_inverse == 0)
        return 1;
    if (c_inverse == -1)
        return 2;
    return -1;
}

FACC_INLINE facc_dft facc_job(size_t points, int mode, const double *c_data_re,
    const double *c_data_im)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 900,
        .scale = 1.0,
        .input = {c_data_re, c_data_im, 1, FACC_F64, FACC_NATURAL},
        .output = {c_data_re, c_data_im, 1, FACC_F64, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    if (mode == 1) {
        job.sign = -1;
    }
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int mode, void *c,
    void *c_data, int c_inverse, unsigned long long c_data_length)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *c_data_re = facc_trial_buffer(trial, 8 * points, 0);
    void *c_data_im = facc_trial_buffer(trial, 8 * points, 0);
    c = facc_trial_copy(trial, c, 24);
    c_data = facc_trial_copy(trial, c_data, 32);
    facc_dft job = facc_job(points, mode, c_data_re, c_data_im);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        FACC_FIELD(void *, c, 8) = (void *)c_data;
        FACC_FIELD(int, c, 16) = c_inverse;
        FACC_FIELD(void *, c_data, 0) = (void *)c_data_re;
        FACC_FIELD(void *, c_data, 8) = (void *)c_data_im;
        FACC_FIELD(unsigned long long, c_data, 16) = c_data_length;
        facc_trial_spoil((char *)c + 20, sizeof(int));
        facc_trial_spoil((char *)c_data + 24, sizeof(unsigned long long));
        facc_trial_watch(trial);
        channel_fft(c);
        facc_trial_excuse(trial, (char *)c + 20, sizeof(int));
        passed = passed
            && FACC_FIELD(int, c, 20) == (mode == 1 ? 1 : 0)
            && FACC_FIELD(int, c, 16) == c_inverse
            && FACC_FIELD(unsigned long long, c_data, 16) == c_data_length
            && facc_trial_judge(trial, &job, facc_tolerance(1e-10, 1e-15, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int mode, size_t points, void *c, void *c_data, int c_inverse,
    double *c_data_re, double *c_data_im, unsigned long long c_data_length)
{
    if (!facc_aligned(c_data_re, 8)
        || !facc_aligned(c_data_im, 8)
        || !facc_apart(c_data_re, 8 * points, c_data_im, 8 * points)
        || !facc_apart(c, 24, c_data, 32))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{mode, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, mode, c, c_data, c_inverse, c_data_length);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, mode, c_data_re, c_data_im);
    if (!facc_run(&job)) {
        return 0;
    }
    FACC_FIELD(int, c, 20) = mode == 1 ? 1 : 0;
    return 1;
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(void *c)
{
    if (!c)
        return 0;
    void *c_data = FACC_FIELD(void *, c, 8);
    if (!c_data)
        return 0;
    int c_inverse = FACC_FIELD(int, c, 16);
    double *c_data_re = FACC_FIELD(void *, c_data, 0);
    double *c_data_im = FACC_FIELD(void *, c_data, 8);
    unsigned long long c_data_length = FACC_FIELD(unsigned long long, c_data, 16);
    int mode = facc_mode(c_inverse);
    if (mode < 0)
        return -1;
    size_t points = (size_t)c_data_length;
    return facc_possible(points) && facc_fast(mode, points, c, c_data, c_inverse, c_data_re,
        c_data_im, c_data_length);
}

void facc_facc_tests_6f0b1590_channel_fft(void *c)
{
    int done = facc_take(c);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        channel_fft(c);
}
