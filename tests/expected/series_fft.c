/* FACC's adapter for `series_fft`, at line 30 of records.c.
 *
 * Found: A complex DFT of `in.length` points, from `in.re` and `in.im` (split double) to a new
 * `result->re` and a new `result->im` (split double). It has sign -, scale 1.
 *
 * Sizes: powers of two from 8 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

struct facc_series_32 { _Alignas(8) char bytes[32]; };
void *series_fft(struct facc_series_32 in);
FACC_COUNTER(facc_calls, "records", "series_fft");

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

FACC_INLINE facc_dft facc_job(size_t points, const double *in_re, const double *in_im,
    const double *result_re, const double *result_im)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 900,
        .scale = 1.0,
        .input = {in_re, in_im, 1, FACC_F64, FACC_NATURAL},
        .output = {result_re, result_im, 1, FACC_F64, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, void *in,
    unsigned long long in_length)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *in_re = facc_trial_buffer(trial, 8 * points, 0);
    void *in_im = facc_trial_buffer(trial, 8 * points, 0);
    void *result_re = facc_trial_buffer(trial, 8 * points, 0);
    void *result_im = facc_trial_buffer(trial, 8 * points, 0);
    in = facc_trial_copy(trial, in, 32);
    facc_dft job = facc_job(points, in_re, in_im, result_re, result_im);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        FACC_FIELD(void *, in, 0) = (void *)in_re;
        FACC_FIELD(void *, in, 8) = (void *)in_im;
        FACC_FIELD(unsigned long long, in, 16) = in_length;
        facc_trial_spoil((char *)in + 24, sizeof(unsigned long long));
        facc_trial_watch(trial);
        void *made = (void *)series_fft(*(struct facc_series_32 *)in);
        void *result_ = made;
        passed = passed
            && result_
            && FACC_FIELD(unsigned long long, result_, 16) == ((unsigned long long)(points))
            && FACC_FIELD(unsigned long long, result_, 24) == ((unsigned long long)(points))
            && FACC_FIELD(unsigned long long, in, 16) == in_length
            && facc_trial_adopt(result_re, FACC_FIELD(void *, result_, 0), 8 * points)
            && facc_trial_adopt(result_im, FACC_FIELD(void *, result_, 8), 8 * points)
            && facc_trial_judge(trial, &job, facc_tolerance(1e-10, 1e-15, points));
        facc_release(result_);
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(void **result, size_t points, void *in, double *in_re, double *in_im,
    unsigned long long in_length)
{
    if (!facc_aligned(in_re, 8) || !facc_aligned(in_im, 8))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, in, in_length);
        if (verdict != FACC_PASSED)
            return 0;
    }
    void *result_ = facc_allocate(32);
    void *result_re = facc_allocate(8 * points);
    void *result_im = facc_allocate(8 * points);
    facc_dft job = facc_job(points, in_re, in_im, result_re, result_im);
    if (!result_ || !result_re || !result_im || !facc_run(&job)) {
        facc_release(result_);
        facc_release(result_re);
        facc_release(result_im);
        return 0;
    }
    FACC_FIELD(void *, result_, 0) = result_re;
    FACC_FIELD(void *, result_, 8) = result_im;
    FACC_FIELD(unsigned long long, result_, 16) = (unsigned long long)(points);
    FACC_FIELD(unsigned long long, result_, 24) = (unsigned long long)(points);
    *result = (void *)result_;
    return 1;
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(void **result, void *in)
{
    double *in_re = FACC_FIELD(void *, in, 0);
    double *in_im = FACC_FIELD(void *, in, 8);
    unsigned long long in_length = FACC_FIELD(unsigned long long, in, 16);
    size_t points = (size_t)in_length;
    return facc_possible(points) && facc_fast(result, points, in, in_re, in_im, in_length);
}

void *facc_facc_tests_6f0b1590_series_fft(struct facc_series_32 in)
{
    void *result;
    int done = facc_take(&result, &in);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0 ? result : series_fft(in);
}
