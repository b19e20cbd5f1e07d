/* FACC's adapter for `sided_fft`, at line 19 of sided.c.
 *
 * Found: A complex DFT of `nn[1]` by `nn[2]` points, in place on `z` (interleaved float, counting
 * from one). With `ndim` = 2, it has sign -, scale 1. Or: A complex DFT of `nn[1]` by `nn[2]` by
 * `nn[3]` points, in place on `z` (interleaved float, counting from one). With `ndim` = 3, it has
 * sign -, scale 1.
 *
 * Sizes: powers of two from 8 to 256; only 35 shapes with strides or more rows, which the adapter
 * lists.
 *
 * Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file
 * agrees with it at each listed size, in one sequence of calls. Any other size, flag, overlap or
 * null pointer, and samples that are not finite or are beyond 2^80 either way, go to the original.
 * So does a call whose plan or tables differ in any byte that the original reads.
 */
#include "facc.h"
#include "sided_fft.adapter.h"

void sided_fft(float *z, const void *nn, int ndim);
FACC_COUNTER(facc_calls, "sided", "sided_fft");

FACC_INLINE int facc_listed(size_t points, size_t rows)
{
    static const unsigned shapes[][2] = {
        {8, 8}, {8, 16}, {8, 32}, {8, 64}, {8, 128}, {8, 256}, {16, 4}, {16, 8}, {16, 16}, {16, 32},
        {16, 64}, {16, 128}, {16, 256}, {32, 4}, {32, 8}, {32, 16}, {32, 32}, {32, 64}, {32, 128},
        {32, 256}, {64, 4}, {64, 8}, {64, 16}, {64, 32}, {64, 64}, {64, 128}, {64, 256}, {128, 4},
        {128, 8}, {128, 16}, {128, 32}, {128, 64}, {128, 128}, {128, 256}, {256, 4}, {256, 8},
        {256, 16}, {256, 32}, {256, 64}, {256, 128}, {256, 256},
    };
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        if (shapes[i][0] == points && shapes[i][1] == rows)
            return 1;
    return 0;
}

/* A bit for each state's mode that these flags were verified with. */
FACC_INLINE unsigned facc_mode(int ndim)
{
    return (ndim == 2) << 0;
}

FACC_INLINE facc_dft facc_job(size_t points, size_t rows, const float *z, facc_rows *spacing)
{
    *spacing = (facc_rows){rows, 1, {2 * points, 0, 0}, {2 * points, 0, 0}};
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {z + 1, z + 2, 2, FACC_F32, FACC_NATURAL},
        .output = {z + 1, z + 2, 2, FACC_F32, FACC_NATURAL},
        .rows = spacing,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast(float *z, const void *nn, int ndim)
{
    if (!nn)
        return 0;
    const void *pointers[1];
    pointers[0] = nn;
    const facc_state *state = facc_match(&facc_known, 0, facc_mode(ndim), pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    size_t rows = state->rows;
    if (!facc_listed(points, rows) || !facc_aligned(z, 4))
        return 0;
    if (!facc_clear(&facc_known, state, pointers, z, 8 * points + 4 + (rows - 1) * 8 * points))
        return 0;
    facc_rows spacing;
    facc_dft job = facc_job(points, rows, z, &spacing);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take(float *z, const void *nn, int ndim)
{
    if (!nn)
        return 0;
    return facc_fast(z, nn, ndim);
}

FACC_INLINE int facc_listed2(size_t points, size_t rows, size_t planes)
{
    static const unsigned shapes[][3] = {
        {8, 4, 4}, {8, 4, 8}, {8, 4, 16}, {8, 4, 32}, {8, 8, 4}, {8, 8, 8}, {8, 8, 16}, {8, 8, 32},
        {8, 16, 4}, {8, 16, 8}, {8, 16, 16}, {8, 16, 32}, {8, 32, 4}, {8, 32, 8}, {8, 32, 16},
        {8, 32, 32}, {16, 4, 4}, {16, 4, 8}, {16, 4, 16}, {16, 4, 32}, {16, 8, 4}, {16, 8, 8},
        {16, 8, 16}, {16, 8, 32}, {16, 16, 4}, {16, 16, 8}, {16, 16, 16}, {16, 16, 32}, {16, 32, 4},
        {16, 32, 8}, {16, 32, 16}, {16, 32, 32}, {32, 4, 4}, {32, 4, 8}, {32, 4, 16}, {32, 4, 32},
        {32, 8, 4}, {32, 8, 8}, {32, 8, 16}, {32, 8, 32}, {32, 16, 4}, {32, 16, 8}, {32, 16, 16},
        {32, 16, 32}, {32, 32, 4}, {32, 32, 8}, {32, 32, 16}, {32, 32, 32},
    };
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        if (shapes[i][0] == points
            && shapes[i][1] == rows
            && shapes[i][2] == planes)
            return 1;
    return 0;
}

/* A bit for each state's mode that these flags were verified with. */
FACC_INLINE unsigned facc_mode2(int ndim)
{
    return (ndim == 3) << 0;
}

FACC_INLINE facc_dft facc_job2(size_t points, size_t rows, size_t planes, const float *z,
    facc_rows *spacing)
{
    *spacing = (facc_rows){(planes * rows), planes, {2 * points, 0, 0}, {2 * points, 0, 0}};
    facc_dft job = {
        .n = points,
        .sign = -1,
        .range = 80,
        .scale = 1.0,
        .input = {z + 1, z + 2, 2, FACC_F32, FACC_NATURAL},
        .output = {z + 1, z + 2, 2, FACC_F32, FACC_NATURAL},
        .rows = spacing,
    };
    return job;
}

/* Runs the call on the back end, or returns 0 with nothing written. */
FACC_OUTLINE int facc_fast2(float *z, const void *nn, int ndim)
{
    if (!nn)
        return 0;
    const void *pointers[1];
    pointers[0] = nn;
    const facc_state *state = facc_match(&facc_known2, 0, facc_mode2(ndim), pointers);
    if (!state)
        return 0;
    size_t points = state->points;
    size_t rows = state->rows;
    size_t planes = facc_state_planes2[state - facc_state_list2];
    if (!facc_listed2(points, rows, planes) || !facc_aligned(z, 4))
        return 0;
    if (!facc_clear(&facc_known2, state, pointers, z, 8 * points + 4 + ((planes * rows) - 1) * 8 * points))
        return 0;
    facc_rows spacing;
    facc_dft job = facc_job2(points, rows, planes, z, &spacing);
    return facc_run(&job);
}

/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */
FACC_INLINE int facc_take2(float *z, const void *nn, int ndim)
{
    if (!nn)
        return 0;
    return facc_fast2(z, nn, ndim);
}

void facc_facc_tests_29d03673_sided_fft(float *z, const void *nn, int ndim)
{
    int done = facc_take(z, nn, ndim);
    if (done <= 0) {
        int verdict = facc_take2(z, nn, ndim);
        done = verdict > done ? verdict : done;
    }
    FACC_COUNT(facc_calls, done > 0);
    if (done <= 0)
        sided_fft(z, nn, ndim);
}
