/* FACC's adapter for `moved_fft`, at line 14 of copied.cpp.
 *
 * Found: A complex DFT of `z->size` points, from `z->data` (interleaved double) to a new
 * `std::vector` (interleaved double). It has sign -, scale 1.
 *
 * Sizes: powers of two from 8 to 65536.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^900 either way, go to the original.
 */
#include "facc.h"

struct facc_std__vector_std__complex_double___24 { _Alignas(8) char bytes[24]; };
struct facc_std__vector_std__complex_double___24 facc_facc_tests_4c01e50a_original0__Z9moved_fftSt6vectorISt7complexIdESaIS1_EE(void *z);
FACC_INLINE struct facc_std__vector_std__complex_double___24 facc_original(void *z)
{
    return facc_facc_tests_4c01e50a_original0__Z9moved_fftSt6vectorISt7complexIdESaIS1_EE(z);
}
void *_Znwm(size_t);
void _ZdlPv(void *);
FACC_COUNTER(facc_calls, "copied", "moved_fft");

FACC_INLINE int facc_verified(size_t points)
{
    return points >= 8 && points <= 65536 && facc_power_of_two(points);
}

FACC_INLINE facc_dft facc_job(size_t points, const double *z_data, const double *std__vector)
{
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 900,
        .scale = 1.0,
        .input = {z_data, z_data + 1, 2, FACC_F64, FACC_NATURAL},
        .output = {std__vector, std__vector + 1, 2, FACC_F64, FACC_NATURAL},
        .only_powers_of_two = 1,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(struct facc_std__vector_std__complex_double___24 *result,
    size_t points, void *z, double *z_data, unsigned long long z_size)
{
    if (!facc_aligned(z_data, 8))
        return 0;
    void *std__vector = _Znwm(16 * points);
    facc_dft job = facc_job(points, z_data, std__vector);
    if (!(facc_run(&job))) {
        _ZdlPv(std__vector);
        return 0;
    }
    FACC_FIELD(void *, result, 0) = std__vector;
    FACC_FIELD(void *, result, 8) = FACC_FIELD(void *, result, 16) = (char *)std__vector + 16 * points;
    return 1;
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(struct facc_std__vector_std__complex_double___24 *result, void *z)
{
    if (!z)
        return 0;
    double *z_data = FACC_FIELD(void *, z, 0);
    unsigned long long z_size = FACC_LENGTH(z, 8, 16);
    size_t points = (size_t)z_size;
    return facc_verified(points) && facc_fast(result, points, z, z_data, z_size);
}

/* The original calls this first, and goes on if it returns 0. */
int facc_facc_tests_4c01e50a__Z9moved_fftSt6vectorISt7complexIdESaIS1_EE(struct facc_std__vector_std__complex_double___24 *result,
    void *z)
{
    if (facc_held)
        return 0;
    int done = facc_take(result, z);
    FACC_COUNT(facc_calls, done > 0);
    return done > 0;
}
