/* FACC's adapter for `frame_dft`, at line 7 of fixed.c.
 *
 * Found: A complex DFT of 60 points, in place on `frame` (interleaved double). With `inverse` = 1
 * or `inverse` = -1, it has sign +, scale 1/N. With `inverse` = 0, it has sign -, scale 1.
 *
 * Sizes: 60.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls; its private state changes no
 * result. Any other size, flag, overlap or null pointer, and samples that are not finite or are
 * beyond 2^900 either way, go to the original.
 */
#include "facc.h"

void frame_dft(double *frame, int inverse);
FACC_COUNTER(facc_calls, "fixed", "frame_dft");

FACC_INLINE int facc_verified(size_t points)
{
    return points == 60;
}

/* Which of the verified settings this is, or -1. */
FACC_INLINE int facc_mode(int inverse)
{
    if (inverse == 1 || inverse == -1)
        return 0;
    if (inverse == 0)
        return 1;
    return -1;
}

FACC_INLINE facc_dft facc_job(size_t points, int mode, const double *frame)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 900,
        .scale = 1.0 / (double)points,
        .input = {frame, frame + 1, 2, FACC_F64, FACC_NATURAL},
        .output = {frame, frame + 1, 2, FACC_F64, FACC_NATURAL},
    };
    if (mode == 1) {
        job.sign = -1;
        job.scale = 1.0;
    }
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(int mode, size_t points, double *frame, int inverse)
{
    if (!facc_aligned(frame, 8))
        return 0;
    facc_dft job = facc_job(points, mode, frame);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(double *frame, int inverse)
{
    int mode = facc_mode(inverse);
    if (mode < 0)
        return -1;
    size_t points = 60;
    return facc_verified(points) && facc_fast(mode, points, frame, inverse);
}

void facc_facc_tests_6423a540_frame_dft(double *frame, int inverse)
{
    int done = facc_take(frame, inverse);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        frame_dft(frame, inverse);
}
