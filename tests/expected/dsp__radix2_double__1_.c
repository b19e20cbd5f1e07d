/* FACC's adapter for `dsp::radix2<double, 1>`, at line 53 of classes.cpp.
 *
 * Found: A complex DFT of `n` points, in place on `a` (interleaved double). It has sign +, scale 1.
 *
 * Sizes: powers of two from 8 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

void _ZN3dsp6radix2IdLi1EEEvPSt7complexIT_Ei(double *a, int n);
FACC_COUNTER(facc_calls, "classes", "dsp::radix2<double, 1>");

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

FACC_INLINE facc_dft facc_job(size_t points, const double *a)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 900,
        .scale = 1.0,
        .input = {a, a + 1, 2, FACC_F64, FACC_NATURAL},
        .output = {a, a + 1, 2, FACC_F64, FACC_NATURAL},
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
    void *a = facc_trial_buffer(trial, 16 * points, 0);
    facc_dft job = facc_job(points, a);
    /* A faint product of samples shows at the ends of the range. */
    int passed = 1, powers[] = {899, -900, FACC_IMPULSE};
    facc_held++;
    facc_trial *unfinished FACC_FINALLY(facc_trial_abandon) = trial;
    for (int round = 0; passed && round < 3; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        _ZN3dsp6radix2IdLi1EEEvPSt7complexIT_Ei(a, n);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-10, 1e-15, points));
    }
    unfinished = NULL;
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, double *a, int n)
{
    if (!facc_aligned(a, 8))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, n);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, a);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(double *a, int n)
{
    size_t points = (size_t)n;
    return facc_possible(points) && facc_fast(points, a, n);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_77e491fe__ZN3dsp6radix2IdLi1EEEvPSt7complexIT_Ei(double *a, int n)
{
    if (facc_held)
        return 0;
    int done = facc_take(a, n);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
