/* FACC's adapter for `dsp::halving`, at line 93 of classes.cpp.
 *
 * Found: A complex DFT of `a->size` points, in place on `a->data` (interleaved double). It has sign
 * -, scale 1.
 *
 * Sizes: powers of two from 8 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

void facc_facc_tests_77e491fe_original0__ZN3dsp12_GLOBAL__N_17halvingERSt6vectorISt7complexIdESaIS3_EE(void *a);
FACC_COUNTER(facc_calls, "classes", "dsp::halving");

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

FACC_INLINE facc_dft facc_job(size_t points, const double *a_data)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 900,
        .scale = 1.0,
        .input = {a_data, a_data + 1, 2, FACC_F64, FACC_NATURAL},
        .output = {a_data, a_data + 1, 2, FACC_F64, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, void *a,
    unsigned long long a_size)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *a_data = facc_trial_buffer(trial, 16 * points, 0);
    a = facc_trial_copy(trial, a, 24);
    facc_dft job = facc_job(points, a_data);
    /* A faint product of samples shows at the ends of the range. */
    int passed = 1, powers[] = {899, -900, FACC_IMPULSE};
    facc_held++;
    facc_trial *unfinished FACC_FINALLY(facc_trial_abandon) = trial;
    for (int round = 0; passed && round < 3; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        FACC_FIELD(void *, a, 0) = (void *)a_data;
        FACC_FIELD(size_t, a, 8) = (size_t)a_data + 16 * a_size;
        facc_trial_watch(trial);
        facc_facc_tests_77e491fe_original0__ZN3dsp12_GLOBAL__N_17halvingERSt6vectorISt7complexIdESaIS3_EE(a);
        passed = passed
            && FACC_LENGTH(a, 8, 16) == a_size
            && facc_trial_judge(trial, &job, facc_tolerance(1e-10, 1e-15, points));
    }
    unfinished = NULL;
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, void *a, double *a_data, unsigned long long a_size)
{
    if (!facc_aligned(a_data, 8))
        return 0;
    if (!facc_verified(points)) {
        facc_shape shape = {{0, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, a, a_size);
        if (verdict != FACC_PASSED)
            return 0;
    }
    facc_dft job = facc_job(points, a_data);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(void *a)
{
    if (!a)
        return 0;
    double *a_data = FACC_FIELD(void *, a, 0);
    unsigned long long a_size = FACC_LENGTH(a, 8, 16);
    size_t points = (size_t)a_size;
    return facc_possible(points) && facc_fast(points, a, a_data, a_size);
}

/* The original calls this first, and goes on if it returns 0. A fallback holds the guards inside it,
   so that the result is the original's to the last bit. */
int facc_facc_tests_77e491fe_static0__ZN3dsp12_GLOBAL__N_17halvingERSt6vectorISt7complexIdESaIS3_EE(void *a)
{
    facc_thread *facc_self = facc_this_thread();
    if (facc_self->held)
        return 0;
    int done = facc_take(a);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0) {
        facc_thread *facc_holder FACC_FINALLY(facc_let_go) = facc_self;
        facc_self->held = 1;
        facc_facc_tests_77e491fe_original0__ZN3dsp12_GLOBAL__N_17halvingERSt6vectorISt7complexIdESaIS3_EE(a);
        facc_self->held = 0;
    }
    return 1;
}
