/* FACC's adapter for `front_fft`, at line 12 of handed.c.
 *
 * Found: A complex DFT of `f->length` = 2 `f->half` points, in place on `f->frame` (interleaved
 * float), with tables that the caller computes. With `f->cosines` = cos(2 pi k/N) and `f->sines` =
 * -sin(2 pi k/N), it has sign +, scale 1, bit-reversed output. With `f->cosines` = cos(2 pi k/N)
 * and `f->sines` = sin(2 pi k/N), it has sign -, scale 1, bit-reversed output.
 *
 * Sizes: powers of two from 64 to 16384; larger powers of two are checked at their first call.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose tables are off by more than rounding, or fail the first-call check.
 */
#include "facc.h"
#include "front_fft-0.adapter.h"

void facc_facc_tests_0616062a_original0_front_fft(void *f);
FACC_COUNTER(facc_calls, "handed", "front_fft");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 64 && points <= 16384 && facc_power_of_two(points);
}

/* Verified, or of a kind that is checked at its first call. */
FACC_INLINE int facc_possible(size_t points)
{
    return (points >= 16385 && points <= 4194304 && facc_power_of_two(points))
        || facc_verified(points);
}

FACC_INLINE facc_dft facc_job(size_t points, int mode, const float *f_frame)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 80,
        .scale = 1.0,
        .input = {f_frame, f_frame + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {f_frame, f_frame + 1, 2, FACC_F32, FACC_BIT_REVERSED},
        .only_powers_of_two = 1,
    };
    if (mode == 1) {
        job.sign = -1;
    }
    return job;
}

static facc_verdicts facc_tried;

/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */
FACC_OUTLINE int facc_try(const facc_shape *shape, size_t points, int mode, void *f,
    int f_length, int f_half, float *f_cosines, float *f_sines)
{
    facc_trial *trial = facc_trial_begin();
    if (!trial)
        return FACC_REFUSED;
    void *f_frame = facc_trial_buffer(trial, 8 * points, 0);
    f = facc_trial_copy(trial, f, 32);
    facc_dft job = facc_job(points, mode, f_frame);
    int passed = 1, powers[] = {0, FACC_IMPULSE};
    if (mode == 0)
        passed &= facc_is_wave(f_cosines, FACC_F32, FACC_COSINES, points, 0, 4 * (points / 2));
    if (mode == 0)
        passed &= facc_is_wave(f_sines, FACC_F32, FACC_MINUS_SINES, points, 0, 4 * (points / 2));
    if (mode == 1)
        passed &= facc_is_wave(f_cosines, FACC_F32, FACC_COSINES, points, 0, 4 * (points / 2));
    if (mode == 1)
        passed &= facc_is_wave(f_sines, FACC_F32, FACC_SINES, points, 0, 4 * (points / 2));
    facc_held++;
    for (int round = 0; passed && round < 2; round++) {
        if (!(passed = facc_trial_arm(trial, &job, powers[round])))
            break;
        FACC_FIELD(int, f, 0) = f_length;
        FACC_FIELD(int, f, 4) = f_half;
        FACC_FIELD(void *, f, 24) = (void *)f_frame;
        facc_trial_watch(trial);
        facc_facc_tests_0616062a_original0_front_fft(f);
        passed = passed
            && FACC_FIELD(int, f, 0) == f_length
            && FACC_FIELD(int, f, 4) == f_half
            && facc_trial_judge(trial, &job, facc_tolerance(1e-4, 1e-7, points));
    }
    facc_held--;
    return facc_trial_end(trial, &facc_tried, shape, passed);
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(void *f, int f_length, int f_half, float *f_cosines, float *f_sines,
    float *f_frame)
{
    if (!f_cosines || !f_sines)
        return 0;
    const void *pointers[2];
    pointers[0] = f_cosines;
    pointers[1] = f_sines;
    size_t key = (size_t)f_length;
    unsigned modes = ~0u;
again:;
    const facc_state *state = facc_match(&facc_known, key, modes, pointers);
    if (!state && facc_possible(key))
        state = facc_learn(&facc_others, key, modes, pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    int mode = (const signed char[]){0, 1}[state->mode];
    if ((size_t)f_length != points
        || facc_from_half(f_half) != points
        || !facc_aligned(f_frame, 4))
        return 0;
    if (!facc_clear(&facc_known, state, pointers, f_frame, 8 * points))
        return 0;
    if (state->serial) {
        facc_shape shape = {{64 * state->serial + mode, points}};
        int verdict = facc_verdict(&facc_tried, &shape);
        if (verdict == FACC_UNTRIED)
            verdict = facc_try(&shape, points, mode, f, f_length, f_half, f_cosines, f_sines);
        if (verdict != FACC_PASSED) {
            modes &= ~(1u << state->mode);
            goto again;
        }
    }
    facc_dft job = facc_job(points, mode, f_frame);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(void *f)
{
    if (!f)
        return 0;
    int f_length = FACC_FIELD(int, f, 0);
    int f_half = FACC_FIELD(int, f, 4);
    float *f_cosines = FACC_FIELD(void *, f, 8);
    float *f_sines = FACC_FIELD(void *, f, 16);
    float *f_frame = FACC_FIELD(void *, f, 24);
    return facc_fast(f, f_length, f_half, f_cosines, f_sines, f_frame);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_0616062a_static0_front_fft(void *f)
{
    if (facc_held)
        return 0;
    int done = facc_take(f);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
