/* FACC's adapter for `aligning_core`, at line 12 of tabled.h.
 *
 * Found: A complex DFT of `n` points, in place on `z` (interleaved float), with a table from
 * `fill_roots`. With `sign` = 1 and `hop` = 1, it has sign +, scale 1. With `sign` = -1 and `hop` =
 * 1, it has sign -, scale 1. Or: A complex DFT of `sign` = `n` points, in place on `z` (interleaved
 * float), with a table from `fill_roots`. With `n` = 1 and `hop` = 0, it has sign +, scale 1, a
 * window on its output.
 *
 * Sizes: powers of two from 32 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "aligning_core-0.adapter.h"

void facc_facc_tests_7adf16b1_original0__ZL13aligning_corePfiPKfi(float *z, int n,
    const float *w, int hop);
FACC_COUNTER(facc_calls, "aligning", "aligning_core");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 32 && points <= 16384 && facc_power_of_two(points);
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible(size_t points)
{
    return (points >= 16385 && points <= 4194304 && facc_power_of_two(points))
        || facc_verified(points);
}

/* A bit for each state's mode that these flags were verified with. */
FACC_INLINE unsigned facc_mode(int hop)
{
    return (hop == 1) << 0 | (hop == 1) << 1;
}

FACC_INLINE facc_dft facc_job(size_t points, int mode, const float *z)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 80,
        .scale = 1.0,
        .input = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    if (mode == 1) {
        job.sign = -1;
    }
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int mode, int n,
    const float *w, int hop)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *z = facc_trial_buffer(trial, 8 * points, 0);
    facc_dft job = facc_job(points, mode, z);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    facc_held++;
    facc_trial *unfinished FACC_FINALLY(facc_trial_abandon) = trial;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        facc_facc_tests_7adf16b1_original0__ZL13aligning_corePfiPKfi(z, n, w, hop);
        passed = passed && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    unfinished = NULL;
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(float *z, int n, const float *w, int hop)
{
    if (!w)
        return 0;
    const void *pointers[1];
    pointers[0] = w;
    size_t key = (size_t)n;
    unsigned modes = facc_mode(hop);
again:;
    const facc_state *state = facc_match(&facc_known, key, modes, pointers);
    if (!state && facc_possible(key) && !facc_verified(key))
        state = facc_learn(&facc_others, key, modes, pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    int mode = (const signed char[]){0, 1}[state->mode];
    if ((size_t)n != points || !facc_aligned(z, 4))
        return 0;
    if (!facc_clear(&facc_known, state, pointers, z, 8 * points))
        return 0;
    if (state->serial) {
        facc_shape shape = {{64 * state->serial + mode, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, mode, n, w, hop);
        if (verdict != FACC_PASSED) {
            modes &= ~(1u << state->mode);
            goto again;
        }
    }
    facc_dft job = facc_job(points, mode, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(float *z, int n, const float *w, int hop)
{
    return facc_fast(z, n, w, hop);
}

/* A bit for each state's mode that these flags were verified with. */
FACC_INLINE unsigned facc_mode2(int hop)
{
    return (hop == 0) << 0;
}

static const facc_relative facc_relative2_0 = {FACC_DFT, {1.0, 1.0}, {0, 0}, 1};

FACC_INLINE facc_dft facc_job2(size_t points, const float *z)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 80,
        .scale = 1.0,
        .input = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {z, z + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
        .relative = &facc_relative2_0,
        .window = facc_weights2_0(points),
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast2(float *z, int n, const float *w, int hop)
{
    if (!w)
        return 0;
    const void *pointers[1];
    pointers[0] = w;
    const facc_state *state = facc_match(&facc_known2, (size_t)n, facc_mode2(hop), pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    if ((size_t)n != points || !facc_aligned(z, 4))
        return 0;
    if (!facc_clear(&facc_known2, state, pointers, z, 8 * points))
        return 0;
    facc_dft job = facc_job2(points, z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take2(float *z, int n, const float *w, int hop)
{
    return facc_fast2(z, n, w, hop);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_7adf16b1_static0__ZL13aligning_corePfiPKfi(float *z, int n, const float *w,
    int hop)
{
    if (facc_held)
        return 0;
    int done = facc_take(z, n, w, hop);
    if (done <= 0) {
        int verdict = facc_take2(z, n, w, hop);
        done = verdict > done ? verdict : done;
    }
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
