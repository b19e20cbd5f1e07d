/* FACC's adapter for `fftpack_rfft`, at line 51 of real.c.
 *
 * Found: A real DFT of 2^`bits` points, in place on `x` (double). It has scale 1 and the spectrum
 * as its output (Re of bin 1 at 1 and on by 2; Im of bin 1 at 2 and on by 2; bin 0 at 0; bin N/2 at
 * N-1).
 *
 * Sizes: powers of two from 16 to 65536.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

void fftpack_rfft(double *x, int bits);
FACC_COUNTER(facc_calls, "real", "fftpack_rfft");
/* `points` counts pairs of samples. */

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 32768 && facc_power_of_two(points);
}

FACC_INLINE facc_real_dft facc_job(size_t points, const double *x)
{
    facc_real_dft job = {
        .n = points,
        .sign = -1,
        .scale = 1.0,
        .scalar = FACC_F64,
        .samples = x,
        .count = 4,
        .slots = {
            {x + 1, 2, FACC_INNER, FACC_RE, 1.0},
            {x + 2, 2, FACC_INNER, FACC_IM, 1.0},
            {x, 0, FACC_FIRST, FACC_RE, 1.0},
            {x + 2 * points - 1, 0, FACC_LAST, FACC_RE, 1.0},
        },
        .range = 900,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, double *x, int bits)
{
    if (!facc_aligned(x, 8))
        return 0;
    facc_real_dft job = facc_job(points, x);
    return facc_run_real(&job);
}

void facc_facc_tests_9da52d0b_fftpack_rfft(double *x, int bits)
{
    size_t points = facc_from_log2(bits) / 2;
    int done = facc_verified(points) && facc_fast(points, x, bits);
    FACC_COUNT(facc_calls, done);
    if (!done)
        fftpack_rfft(x, bits);
}
