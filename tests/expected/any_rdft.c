/* FACC's adapter for `any_rdft`, at line 29 of orders.c.
 *
 * Found: A real DFT of `n` points, from `in` (double) to `out` (double). With `back` = 1 or `back`
 * = -1, it has scale 1 and the spectrum as its input (Re of bin 1 at 1 and on by 1; Im of bin 1 at
 * N-1 and on by -1; bin 0 at 0; bin N/2 at N/2). With `back` = 0, it has scale 1 and the spectrum
 * as its output (Re of bin 1 at 1 and on by 1; Im of bin 1 at N-1 and on by -1; bin 0 at 0; bin N/2
 * at N/2). Or: A real DFT of `n` points, if that is odd, from `in` (double) to `out` (double). With
 * `back` = 1 or `back` = -1, it has scale 1 and the spectrum as its input (Re of bin 1 at 1 and on
 * by 1; Im of bin 1 at N and on by -1; bin 0 at 0). With `back` = 0, it has scale 1 and the
 * spectrum as its output (Re of bin 1 at 1 and on by 1; Im of bin 1 at N and on by -1; bin 0 at 0).
 *
 * Sizes: powers of two from 16 to 1024, and 21, 24, 25, 27, 30, 40, 45, 48, 49, 54, 60, 75, 81, 96,
 * 97, 98, 105, 120, 125, 160, 192, 194, 200, 240, 243, 320, 375, 480, 960; other sizes from 32 to
 * 8388608 are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

void any_rdft(const double *in, double *out, int n, int back);
FACC_COUNTER(facc_calls, "orders", "any_rdft");
/* For real samples, `points` counts pairs. */

FACC_INLINE int facc_verified(size_t points)
{
    if (FACC_LIKELY(points >= 8 && points <= 512 && facc_power_of_two(points)))
        return 1;
    switch (points) {
    case 12: case 15: case 20: case 24: case 27: case 30: case 48: case 49: case 60: case 80:
    case 96: case 97: case 100: case 120: case 160: case 240: case 480:
        return 1;
    }
    return 0;
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible(size_t points)
{
    return (points >= 16 && points <= 4194304) || facc_verified(points);
}

/* Which of the verified settings this is, or -1. */
FACC_INLINE int facc_mode(int back)
{
    if (back == 1)
        return 0;
    if (back == 0)
        return 1;
    if (back == -1)
        return 2;
    return -1;
}

static const facc_packing facc_packing_0 = {{2, 0}, 4, {
    {0, {0, 1}, 1, FACC_INNER, FACC_RE, 1.0},
    {0, {2, -1}, -1, FACC_INNER, FACC_IM, 1.0},
    {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1.0},
    {0, {1, 0}, 0, FACC_LAST, FACC_RE, 1.0},
}};

FACC_INLINE facc_dft facc_job(size_t points, int mode, const double *in, const double *out)
{
    facc_dft job = {
        .n = 2 * points,
        .sign = 1,
        .range = 900,
        .scale = 1.0,
        .input = {in, NULL, 1, FACC_F64, FACC_NATURAL},
        .output = {out, NULL, 1, FACC_F64, FACC_NATURAL},
        .packing = &facc_packing_0,
    };
    if (mode == 1) {
        job.sign = -1;
    }
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int mode, int n, int back)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *in = facc_trial_buffer(trial, 16 * points, 0);
    void *out = facc_trial_buffer(trial, 16 * points, 0);
    facc_dft job = facc_job(points, mode, in, out);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        any_rdft(in, out, n, back);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-10, 1e-15, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int mode, size_t points, const double *in, double *out, int n,
    int back)
{
    if (!facc_aligned(in, 8)
        || !facc_aligned(out, 8)
        || !facc_apart(in, 16 * points, out, 16 * points))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{mode, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, mode, n, back);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, mode, in, out);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const double *in, double *out, int n, int back)
{
    int mode = facc_mode(back);
    if (mode < 0)
        return -1;
    size_t points = facc_from_reals(n);
    return facc_possible(points) && facc_fast(mode, points, in, out, n, back);
}

FACC_INLINE int facc_verified2(size_t points)
{
    switch (points) {
    case 10: case 12: case 13: case 22: case 24: case 37: case 40: case 48: case 52: case 62:
    case 121: case 187:
        return 1;
    }
    return 0;
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible2(size_t points)
{
    return (points >= 10 && points <= 2097151) || facc_verified2(points);
}

/* Which of the verified settings this is, or -1. */
FACC_INLINE int facc_mode2(int back)
{
    if (back == 1)
        return 0;
    if (back == 0)
        return 1;
    if (back == -1)
        return 2;
    return -1;
}

static const facc_packing facc_packing2_0 = {{2, 1}, 3, {
    {0, {0, 1}, 1, FACC_INNER, FACC_RE, 1.0},
    {0, {2, 0}, -1, FACC_INNER, FACC_IM, 1.0},
    {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1.0},
}};

FACC_INLINE facc_dft facc_job2(size_t points, int mode, const double *in, const double *out)
{
    facc_dft job = {
        .n = 2 * points + 1,
        .sign = 1,
        .range = 900,
        .scale = 1.0,
        .input = {in, NULL, 1, FACC_F64, FACC_NATURAL},
        .output = {out, NULL, 1, FACC_F64, FACC_NATURAL},
        .packing = &facc_packing2_0,
    };
    if (mode == 1) {
        job.sign = -1;
    }
    return job;
}

static facc_verdicts facc_tried2;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try2(const facc_shape *shape, size_t points, int mode, int n, int back)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *in = facc_trial_buffer(trial, 16 * points + 8, 0);
    void *out = facc_trial_buffer(trial, 16 * points + 8, 0);
    facc_dft job = facc_job2(points, mode, in, out);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        any_rdft(in, out, n, back);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-10, 1e-15, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried2, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast2(int mode, size_t points, const double *in, double *out, int n,
    int back)
{
    if (!facc_aligned(in, 8)
        || !facc_aligned(out, 8)
        || !facc_apart(in, 16 * points + 8, out, 16 * points + 8))
        return 0;
    if (!facc_verified2(points)) {
        facc_shape shape = {{mode, points}};
        int verdict = facc_verdict(&facc_tried2, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try2(&shape, points, mode, n, back);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job2(points, mode, in, out);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take2(const double *in, double *out, int n, int back)
{
    int mode = facc_mode2(back);
    if (mode < 0)
        return -1;
    size_t points = facc_from_odd(n);
    return facc_possible2(points) && facc_fast2(mode, points, in, out, n, back);
}

void facc_facc_tests_abd43db7_any_rdft(const double *in, double *out, int n, int back)
{
    int done = facc_take(in, out, n, back);
    if (done <= 0) {
        int verdict = facc_take2(in, out, n, back);
        done = verdict > done ? verdict : done;
    }
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        any_rdft(in, out, n, back);
}
