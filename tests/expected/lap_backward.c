/* FACC's adapter for `lap_backward`, at line 47 of overlapped.c.
 *
 * Found: An inverse MDCT of 128 points, from `bins` (float, at a stride of `stride`) to `out`
 * (float), with what lies in `lap_modes`. With `overlap` = 12, it has scale 1, an overlap of 12
 * with what the output starts with, a window on its output.
 *
 * Sizes: 128; only 3 shapes with strides or more rows, which the adapter lists.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is that transform; and this
 * file agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap
 * or null pointer, and samples that are not finite or are beyond 2^80 either way, go to the
 * original. So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "lap_backward.adapter.h"

void lap_backward(const float *bins, float *out, const float *slope, int overlap, int stride_);
__attribute__((weak)) const void *facc_facc_tests_03689b9a_address0_lap_modes(void);
FACC_COUNTER(facc_calls, "overlapped", "lap_backward");

FACC_INLINE int facc_listed(size_t points, size_t stride)
{
    static const unsigned shapes[][2] = {
        {64, 1}, {64, 2}, {64, 4}, {64, 8},
    };
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        if (shapes[i][0] == points && shapes[i][1] == stride)
            return 1;
    return 0;
}

/* A bit for each state's mode that these flags were verified with. */
FACC_INLINE unsigned facc_mode(int overlap)
{
    return (overlap == 12) << 0;
}

static const facc_relative facc_relative_0 = {FACC_IMDCT, {1.0, 1.0}, {0, 0}, 1};

FACC_INLINE facc_dft facc_job(size_t points, size_t stride, const float *bins,
    const float *out)
{
    facc_dft job = {
        .n = points,
        .sign = 1,
        .range = 80,
        .scale = 1.0,
        .input = {bins, NULL, stride, FACC_F32, FACC_NATURAL},
        .output = {out, NULL, 1, FACC_F32, FACC_NATURAL},
        .only_powers_of_two = 1,
        .relative = &facc_relative_0,
        .overlap = 12,
        .window = facc_weights_0(points),
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(const float *bins, float *out, const float *slope, int overlap,
    int stride_)
{
    if (!slope)
        return 0;
    const void *pointers[1];
    pointers[0] = slope;
    const facc_state *state = facc_match(&facc_known, 0, facc_mode(overlap), pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    size_t stride = (size_t)stride_;
    if (!facc_listed(points, stride)
        || !facc_aligned(bins, 4)
        || !facc_aligned(out, 4)
        || !facc_apart(bins, 4 * points + (points - 1) * (stride - 1) * 4, out, 4 * points + 24))
        return 0;
    if (!facc_clear(&facc_known, state, pointers, bins, 4 * points + (points - 1) * (stride - 1) * 4)
        || !facc_clear(&facc_known, state, pointers, out, 4 * points + 24))
        return 0;
    facc_dft job = facc_job(points, stride, bins, out);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(const float *bins, float *out, const float *slope, int overlap,
    int stride_)
{
    return facc_fast(bins, out, slope, overlap, stride_);
}

void facc_facc_tests_03689b9a_lap_backward(const float *bins, float *out, const float *slope,
    int overlap, int stride_)
{
    int done = facc_take(bins, out, slope, overlap, stride_);
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        lap_backward(bins, out, slope, overlap, stride_);
}
