/* FACC's adapter for lines 75 to 81 of methods.cpp, in `hosts::Meter::peak`.
 *
 * Found: A real DFT of `size` points, from `x->data` (double) to `re` and `im` (split double). It
 * has scale 1 and the spectrum as its output (Re of bin 1 at 1 of the first and on by 1; Im of bin
 * 1 at 1 of the second and on by 1; Re of bin 1 at N-1 of the first and on by -1; Im of bin 1 times
 * -1 at N-1 of the second and on by -1; bin 0 at 0 of the first; bin N/2 at N/2 of the first;
 * nothing at 0 of the second; nothing at N/2 of the second). Or: A real DFT of `size` points, if
 * that is odd, from `x->data` (double) to `re` and `im` (split double). It has scale 1 and the
 * spectrum as its output (Re of bin 1 at 1 of the first and on by 1; Im of bin 1 at 1 of the second
 * and on by 1; Re of bin 1 at N of the first and on by -1; Im of bin 1 times -1 at N of the second
 * and on by -1; bin 0 at 0 of the first; nothing at 0 of the second).
 *
 * Sizes: powers of two from 16 to 2048, and 21, 24, 25, 27, 30, 40, 45, 48, 49, 54, 60, 75, 81, 96,
 * 97, 98, 105, 120, 125, 160, 192, 194, 200, 240, 243, 320, 375, 480, 960, 1920; other sizes from
 * 32 to 8388608 are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

int facc_facc_tests_dc14b688_region0__ZN5hosts5Meter4peakEv_1(int size, double *re, double *im,
    void *x);
FACC_INLINE int facc_original(int size, double *re, double *im, void *x)
{
    return facc_facc_tests_dc14b688_region0__ZN5hosts5Meter4peakEv_1(size, re, im, x);
}
FACC_COUNTER(facc_calls, "methods", "hosts::Meter::peak");
/* For real samples, `points` counts pairs. */

FACC_INLINE int facc_verified(size_t points)
{
    if (FACC_LIKELY(points >= 8 && points <= 1024 && facc_power_of_two(points)))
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

static const facc_packing facc_packing_0 = {{2, 0}, 8, {
    {0, {0, 1}, 1, FACC_INNER, FACC_RE, 1.0},
    {1, {0, 1}, 1, FACC_INNER, FACC_IM, 1.0},
    {0, {2, -1}, -1, FACC_INNER, FACC_RE, 1.0},
    {1, {2, -1}, -1, FACC_INNER, FACC_IM, -1.0},
    {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1.0},
    {0, {1, 0}, 0, FACC_LAST, FACC_RE, 1.0},
    {1, {0, 0}, 0, FACC_FIRST, FACC_IM, 0.0},
    {1, {1, 0}, 0, FACC_FIRST, FACC_IM, 0.0},
}};

FACC_INLINE facc_dft facc_job(size_t points, const double *re, const double *im,
    const double *x_data)
{
    facc_dft job = {
        .n = 2 * points,
        .sign = -1,
        .range = 900,
        .scale = 1.0,
        .input = {x_data, NULL, 1, FACC_F64, FACC_NATURAL},
        .output = {re, im, 1, FACC_F64, FACC_NATURAL},
        .packing = &facc_packing_0,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int size, void *x)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *x_data = facc_trial_buffer(trial, 16 * points, 0);
    void *re = facc_trial_buffer(trial, 16 * points, 0);
    void *im = facc_trial_buffer(trial, 16 * points, 0);
    x = facc_trial_copy(trial, x, 24);
    facc_dft job = facc_job(points, re, im, x_data);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    facc_trial *unfinished FACC_FINALLY(facc_trial_abandon) = trial;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        FACC_FIELD(void *, x, 0) = (void *)x_data;
        facc_trial_spoil((char *)x + 8, sizeof(unsigned long long));
        facc_trial_watch(trial);
        passed = facc_original(size, re, im, x) == (0);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-10, 1e-15, points));
    }
    unfinished = NULL;
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int *result, size_t points, int size, double *re, double *im,
    void *x, double *x_data)
{
    if (!facc_aligned(re, 8)
        || !facc_aligned(im, 8)
        || !facc_aligned(x_data, 8)
        || !facc_apart(re, 16 * points, im, 16 * points)
        || !facc_apart(re, 16 * points, x_data, 16 * points)
        || !facc_apart(im, 16 * points, x_data, 16 * points))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, size, x);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, re, im, x_data);
    *result = 0;
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(int *result, int size, double *re, double *im, void *x)
{
    if (!x)
        return 0;
    double *x_data = FACC_FIELD(void *, x, 0);
    size_t points = facc_from_reals(size);
    return facc_possible(points) && facc_fast(result, points, size, re, im, x, x_data);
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

static const facc_packing facc_packing2_0 = {{2, 1}, 6, {
    {0, {0, 1}, 1, FACC_INNER, FACC_RE, 1.0},
    {1, {0, 1}, 1, FACC_INNER, FACC_IM, 1.0},
    {0, {2, 0}, -1, FACC_INNER, FACC_RE, 1.0},
    {1, {2, 0}, -1, FACC_INNER, FACC_IM, -1.0},
    {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1.0},
    {1, {0, 0}, 0, FACC_FIRST, FACC_IM, 0.0},
}};

FACC_INLINE facc_dft facc_job2(size_t points, const double *re, const double *im,
    const double *x_data)
{
    facc_dft job = {
        .n = 2 * points + 1,
        .sign = -1,
        .range = 900,
        .scale = 1.0,
        .input = {x_data, NULL, 1, FACC_F64, FACC_NATURAL},
        .output = {re, im, 1, FACC_F64, FACC_NATURAL},
        .packing = &facc_packing2_0,
    };
    return job;
}

static facc_verdicts facc_tried2;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try2(const facc_shape *shape, size_t points, int size, void *x)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *x_data = facc_trial_buffer(trial, 16 * points + 8, 0);
    void *re = facc_trial_buffer(trial, 16 * points + 8, 0);
    void *im = facc_trial_buffer(trial, 16 * points + 8, 0);
    x = facc_trial_copy(trial, x, 24);
    facc_dft job = facc_job2(points, re, im, x_data);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    facc_trial *unfinished FACC_FINALLY(facc_trial_abandon) = trial;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        FACC_FIELD(void *, x, 0) = (void *)x_data;
        facc_trial_spoil((char *)x + 8, sizeof(unsigned long long));
        facc_trial_watch(trial);
        passed = facc_original(size, re, im, x) == (0);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-10, 1e-15, points));
    }
    unfinished = NULL;
    facc_held--;
    return facc_trial_end(trial, &facc_tried2, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast2(int *result, size_t points, int size, double *re, double *im,
    void *x, double *x_data)
{
    if (!facc_aligned(re, 8)
        || !facc_aligned(im, 8)
        || !facc_aligned(x_data, 8)
        || !facc_apart(re, 16 * points + 8, im, 16 * points + 8)
        || !facc_apart(re, 16 * points + 8, x_data, 16 * points + 8)
        || !facc_apart(im, 16 * points + 8, x_data, 16 * points + 8))
        return 0;
    if (!facc_verified2(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried2, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try2(&shape, points, size, x);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job2(points, re, im, x_data);
    *result = 0;
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take2(int *result, int size, double *re, double *im, void *x)
{
    if (!x)
        return 0;
    double *x_data = FACC_FIELD(void *, x, 0);
    size_t points = facc_from_odd(size);
    return facc_possible2(points) && facc_fast2(result, points, size, re, im, x, x_data);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_dc14b688_region0__ZN5hosts5Meter4peakEv_1_fast(int *result, int size,
    double *re, double *im, void *x)
{
    if (facc_held)
        return 0;
    int done = facc_take(result, size, re, im, x);
    if (done <= 0) {
        int verdict = facc_take2(result, size, re, im, x);
        done = verdict > done ? verdict : done;
    }
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
