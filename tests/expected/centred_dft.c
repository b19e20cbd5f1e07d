/* FACC's adapter for `centred_dft`, at line 15 of orders.c.
 *
 * Found: A complex DFT of `n` points, from `in` (interleaved double) to `out` (interleaved double).
 * It has sign -, scale 1, permuted output.
 *
 * Sizes: powers of two from 8 to 2048, and 12, 15, 20, 24, 27, 30, 48, 49, 60, 80, 96, 97, 100,
 * 120, 160, 240, 480, 960.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"
#include "centred_dft.adapter.h"

void centred_dft(const double *in, double *out, int n);
FACC_COUNTER(facc_calls, "orders", "centred_dft");

FACC_INLINE int facc_verified(size_t points)
{
    if (FACC_LIKELY(points >= 8 && points <= 2048 && facc_power_of_two(points)))
        return 1;
    switch (points) {
    case 12: case 15: case 20: case 24: case 27: case 30: case 48: case 49: case 60: case 80:
    case 96: case 97: case 100: case 120: case 160: case 240: case 480: case 960:
        return 1;
    }
    return 0;
}

FACC_INLINE facc_dft facc_job(size_t points, const double *in, const double *out)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 900,
        .scale = 1.0,
        .input = {in, in + 1, 2, FACC_F64, FACC_NATURAL},
        .output = {out, out + 1, 2, FACC_F64, FACC_LISTED},
        .list = facc_list_0(points),
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, const double *in, double *out, int n)
{
    if (!facc_aligned(in, 8)
        || !facc_aligned(out, 8)
        || !facc_apart(in, 16 * points, out, 16 * points))
        return 0;
    facc_dft job = facc_job(points, in, out);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const double *in, double *out, int n)
{
    size_t points = (size_t)n;
    return facc_verified(points) && facc_fast(points, in, out, n);
}

void facc_facc_tests_abd43db7_centred_dft(const double *in, double *out, int n)
{
    int done = facc_take(in, out, n);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        centred_dft(in, out, n);
}
