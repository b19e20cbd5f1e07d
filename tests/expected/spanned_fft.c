/* FACC's adapter for `spanned_fft`, at line 11 of spanned.c.
 *
 * Found: A complex DFT of `span.count` points, in place on `span.items` (interleaved float). It has
 * sign -, scale 1.
 *
 * Sizes: powers of two from 8 to 256.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

struct facc_Span_16 { float *at0; unsigned long long at8; };
void spanned_fft(struct facc_Span_16 span);
FACC_COUNTER(facc_calls, "spanned", "spanned_fft");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 256 && facc_power_of_two(points);
}

FACC_INLINE facc_dft facc_job(size_t points, const float *span_items)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {span_items, span_items + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {span_items, span_items + 1, 2, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(size_t points, void *span, float *span_items,
    unsigned long long span_count)
{
    if (!facc_aligned(span_items, 4))
        return 0;
    facc_dft job = facc_job(points, span_items);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(void *span)
{
    float *span_items = FACC_FIELD(void *, span, 0);
    unsigned long long span_count = FACC_FIELD(unsigned long long, span, 8);
    size_t points = (size_t)span_count;
    return facc_verified(points) && facc_fast(points, span, span_items, span_count);
}

void facc_facc_tests_a9617d51_spanned_fft(struct facc_Span_16 span)
{
    int done = facc_take(&span);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        spanned_fft(span);
}
