/* FACC's adapter for `optional_fft`, at line 40 of records.c.
 *
 * Found: A complex DFT of `n` points, from `re` and `im` (split double) to `out` (interleaved
 * double). It has sign -, scale 1. Or: A real DFT of `n` points, from `re` (double) to `out`
 * (double). With `im` = NULL, it has scale 1 and the spectrum as its output (Re of bin 1 at 2 and
 * on by 2; Im of bin 1 at 3 and on by 2; Re of bin 1 at 2N-2 and on by -2; Im of bin 1 times -1 at
 * 2N-1 and on by -2; bin 0 at 0; bin N/2 at N; nothing at 1; nothing at N+1).
 *
 * Sizes: powers of two from 8 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

void optional_fft(const double *re, const double *im, double *out, int n);
FACC_COUNTER(facc_calls, "records", "optional_fft");
/* For real samples, `points` counts pairs. */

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

FACC_INLINE facc_dft facc_job(size_t points, const double *re, const double *im,
    const double *out)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 900,
        .scale = 1.0,
        .input = {re, im, 1, FACC_F64, FACC_NATURAL},
        .output = {out, out + 1, 2, FACC_F64, FACC_NATURAL},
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
    void *re = facc_trial_buffer(trial, 8 * points, 0);
    void *im = facc_trial_buffer(trial, 8 * points, 0);
    void *out = facc_trial_buffer(trial, 16 * points, 0);
    facc_dft job = facc_job(points, re, im, out);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        optional_fft(re, im, out, n);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-10, 1e-15, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const double *re, const double *im, double *out,
    int n)
{
    if (!facc_aligned(re, 8)
        || !facc_aligned(im, 8)
        || !facc_aligned(out, 8)
        || !facc_apart(re, 8 * points, out, 16 * points)
        || !facc_apart(im, 8 * points, out, 16 * points))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, n);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, re, im, out);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const double *re, const double *im, double *out, int n)
{
    size_t points = (size_t)n;
    return facc_possible(points) && facc_fast(points, re, im, out, n);
}

FACC_INLINE int facc_verified2(size_t points)
{
    return points >= 8 && points <= 8192 && facc_power_of_two(points);
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible2(size_t points)
{
    return (points >= 8193 && points <= 4194304 && facc_power_of_two(points))
        || facc_verified2(points);
}

static const facc_packing facc_packing2_0 = {{4, 0}, 8, {
    {0, {0, 2}, 2, FACC_INNER, FACC_RE, 1.0},
    {0, {0, 3}, 2, FACC_INNER, FACC_IM, 1.0},
    {0, {4, -2}, -2, FACC_INNER, FACC_RE, 1.0},
    {0, {4, -1}, -2, FACC_INNER, FACC_IM, -1.0},
    {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1.0},
    {0, {2, 0}, 0, FACC_LAST, FACC_RE, 1.0},
    {0, {0, 1}, 0, FACC_FIRST, FACC_IM, 0.0},
    {0, {2, 1}, 0, FACC_FIRST, FACC_IM, 0.0},
}};

FACC_INLINE facc_dft facc_job2(size_t points, const double *re, const double *out)
{
    facc_dft job = {
        .n = 2 * points,
        .sign = -1,
        .range = 900,
        .scale = 1.0,
        .input = {re, NULL, 1, FACC_F64, FACC_NATURAL},
        .output = {out, NULL, 1, FACC_F64, FACC_NATURAL},
        .packing = &facc_packing2_0,
        .only_powers_of_two = 1,
    };
    return job;
}

static facc_verdicts facc_tried2;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try2(const facc_shape *shape, size_t points, const double *im, int n)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *re = facc_trial_buffer(trial, 16 * points, 0);
    void *out = facc_trial_buffer(trial, 32 * points, 0);
    facc_dft job = facc_job2(points, re, out);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        optional_fft(re, im, out, n);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-10, 1e-15, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried2, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast2(size_t points, const double *re, const double *im, double *out,
    int n)
{
    if (!facc_aligned(re, 8)
        || !facc_aligned(out, 8)
        || !facc_apart(re, 16 * points, out, 32 * points)
        || im)
        return 0;
    if (!facc_verified2(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried2, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try2(&shape, points, im, n);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job2(points, re, out);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take2(const double *re, const double *im, double *out, int n)
{
    size_t points = facc_from_reals(n);
    return facc_possible2(points) && facc_fast2(points, re, im, out, n);
}

void facc_facc_tests_6f0b1590_optional_fft(const double *re, const double *im, double *out,
    int n)
{
    int done = facc_take(re, im, out, n);
    if (done <= 0) {
        int verdict = facc_take2(re, im, out, n);
        done = verdict > done ? verdict : done;
    }
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        optional_fft(re, im, out, n);
}
