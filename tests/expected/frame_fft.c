/* FACC's adapter for `frame_fft`, at line 19 of records.c.
 *
 * Found: A complex DFT of `f->n` points, in place on `f->z` (interleaved double). It has sign -,
 * scale 1.
 *
 * Sizes: powers of two from 8 to 512.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

void frame_fft(double *f);
FACC_COUNTER(facc_calls, "records", "frame_fft");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 512 && facc_power_of_two(points);
}

FACC_INLINE facc_dft facc_job(size_t points, const double *f_z)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 900,
        .scale = 1.0,
        .input = {f_z, f_z + 1, 2, FACC_F64, FACC_NATURAL},
        .output = {f_z, f_z + 1, 2, FACC_F64, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, double *f, int f_n, void *f_z)
{
    if (!facc_aligned(f_z, 8))
        return 0;
    facc_dft job = facc_job(points, f_z);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(double *f)
{
    if (!f)
        return 0;
    int f_n = FACC_FIELD(int, f, 0);
    void *f_z = (char *)f + 8;
    size_t points = (size_t)f_n;
    return facc_verified(points) && facc_fast(points, f, f_n, f_z);
}

void facc_facc_tests_6f0b1590_frame_fft(double *f)
{
    int done = facc_take(f);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        frame_fft(f);
}
