/* FACC's adapter for `returned_fft`, at line 18 of returned.cpp.
 *
 * Found: A complex DFT of `samples->size`/2 points, from `samples->data` (interleaved float) to a
 * new `std::vector` (interleaved float). It has sign -, scale 1.
 *
 * Sizes: powers of two from 8 to 2048, and 12, 15, 20, 24, 27, 30, 48, 49, 60, 80, 96, 97, 100,
 * 120, 160, 240, 480, 960.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 */
#include "facc.h"

struct facc_std__vector_float__24 { _Alignas(8) char bytes[24]; };
struct facc_std__vector_float__24 _Z12returned_fftRKSt6vectorIfSaIfEE(const void *samples);
void *_Znwm(size_t);
void _ZdlPv(void *);
FACC_COUNTER(facc_calls, "returned", "returned_fft");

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

FACC_INLINE facc_dft facc_job(size_t points, const float *samples_data,
    const float *std__vector)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {samples_data, samples_data + 1, 2, FACC_F32, FACC_NATURAL},
        .output = {std__vector, std__vector + 1, 2, FACC_F32, FACC_NATURAL},
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(struct facc_std__vector_float__24 *result, size_t points,
    const void *samples, float *samples_data, unsigned long long samples_size)
{
    if (!facc_aligned(samples_data, 4))
        return 0;
    void *std__vector = _Znwm(8 * points);
    facc_dft job = facc_job(points, samples_data, std__vector);
    if (!(facc_run(&job))) {
        _ZdlPv(std__vector);
        return 0;
    }
    FACC_FIELD(void *, result, 0) = std__vector;
    FACC_FIELD(void *, result, 8) = FACC_FIELD(void *, result, 16) = (char *)std__vector + 8 * points;
    return 1;
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(struct facc_std__vector_float__24 *result, const void *samples)
{
    if (!samples)
        return 0;
    float *samples_data = FACC_FIELD(void *, samples, 0);
    unsigned long long samples_size = FACC_LENGTH(samples, 8, 4);
    size_t points = facc_from_reals(samples_size);
    return facc_verified(points) && facc_fast(result, points, samples, samples_data,
        samples_size);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_34b51a71__Z12returned_fftRKSt6vectorIfSaIfEE(struct facc_std__vector_float__24 *result,
    const void *samples)
{
    if (facc_held)
        return 0;
    int done = facc_take(result, samples);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
