/* FACC's adapter for `viewed_fft`, at line 25 of viewed.cpp.
 *
 * Found: A complex DFT of `view.count`/2 points, in place on `view.first` (interleaved float). It
 * has sign -, scale 1.
 *
 * Sizes: powers of two from 8 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

struct facc_View_float__16 { float *at0; unsigned long long at8; };
void _Z10viewed_fft4ViewIfE(struct facc_View_float__16 view);
FACC_COUNTER(facc_calls, "viewed", "viewed_fft");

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

FACC_INLINE facc_dft facc_job(size_t points, const float *view_first)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {view_first, view_first + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {view_first, view_first + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, void *view,
    unsigned long long view_count)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *view_first = facc_trial_buffer(trial, 8 * points, 0);
    view = facc_trial_copy(trial, view, 16);
    facc_dft job = facc_job(points, view_first);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    facc_trial *unfinished FACC_FINALLY(facc_trial_abandon) = trial;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        FACC_FIELD(void *, view, 0) = (void *)view_first;
        FACC_FIELD(unsigned long long, view, 8) = view_count;
        facc_trial_watch(trial);
        _Z10viewed_fft4ViewIfE(*(struct facc_View_float__16 *)view);
        passed = passed
            && FACC_FIELD(unsigned long long, view, 8) == view_count
            && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    unfinished = NULL;
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, void *view, float *view_first,
    unsigned long long view_count)
{
    if (!facc_aligned(view_first, 4))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, view, view_count);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, view_first);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(void *view)
{
    float *view_first = FACC_FIELD(void *, view, 0);
    unsigned long long view_count = FACC_FIELD(unsigned long long, view, 8);
    size_t points = facc_from_reals(view_count);
    return facc_possible(points) && facc_fast(points, view, view_first, view_count);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_47889376__Z10viewed_fft4ViewIfE(void *view)
{
    if (facc_held)
        return 0;
    int done = facc_take(view);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
