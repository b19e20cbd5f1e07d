/* FACC's adapter for `lent_run`, at line 16 of lent.c.
 *
 * Found: A complex DFT of `p.n` points, from `p.from` (interleaved double) to `p.to` (interleaved
 * double). It has sign +, scale 1, conjugated output.
 *
 * Sizes: powers of two from 8 to 65536.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

struct facc_lent_plan_32 { _Alignas(8) char bytes[32]; };
void lent_run(struct facc_lent_plan_32 p);
FACC_COUNTER(facc_calls, "lent", "lent_run");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 65536 && facc_power_of_two(points);
}

FACC_INLINE facc_dft facc_job(size_t points, const double *p_from, const double *p_to)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 900,
        .scale = 1.0,
        .input = {p_from, p_from + 1, 2, FACC_F64, FACC_NATURAL},
        .output = {p_to, p_to + 1, 2, FACC_F64, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, void *p, int p_n, const double *p_from, double *p_to,
    double *p_work)
{
    int aliased = p_to == p_from;
    if (!facc_aligned(p_from, 8)
        || !facc_aligned(p_to, 8)
        || !facc_aligned(p_work, 8)
        || !(aliased || facc_apart(p_from, 16 * points, p_to, 16 * points))
        || !facc_apart(p_from, 16 * points, p_work, 16 * points)
        || !facc_apart(p_to, 16 * points, p_work, 16 * points))
        return 0;
    facc_dft job = facc_job(points, p_from, p_to);
    if (!facc_run(&job)) {
        return 0;
    }
    facc_conjugate(&job);
    return 1;
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(void *p)
{
    int p_n = FACC_FIELD(int, p, 0);
    const double *p_from = FACC_FIELD(void *, p, 8);
    double *p_to = FACC_FIELD(void *, p, 16);
    double *p_work = FACC_FIELD(void *, p, 24);
    size_t points = (size_t)p_n;
    return facc_verified(points) && facc_fast(points, p, p_n, p_from, p_to, p_work);
}

void facc_facc_tests_f578ea8b_lent_run(struct facc_lent_plan_32 p)
{
    int done = facc_take(&p);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        lent_run(p);
}
