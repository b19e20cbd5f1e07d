/* Calls that go to the original, and that read the samples which an earlier call has left. */
#include "stages.h"
#include <stdlib.h>
#include <string.h>

#define TRANSFORM \
    REORDER(float, EVEN, ODD, n) \
    STAGES(float, EVEN, ODD, n, -1)

#define FROM_VARIABLE(name, is_recalled) \
    static float name##_last; \
    void name(const float *in, float *z, int n) \
    { \
        float carry = 0; \
        if (is_recalled) \
            carry = name##_last; \
        memmove(z, in, 2 * n * sizeof(float)); \
        name##_last = z[0]; \
        TRANSFORM \
        z[0] += carry; \
    }

#define FROM_SCRATCH(name, is_recalled) \
    static float name##_work[2 * 512]; \
    void name(const float *in, float *out, int n) \
    { \
        float *z = name##_work; \
        if (n > 512) \
            return; \
        if (!(is_recalled)) \
            memcpy(z, in, 2 * n * sizeof(float)); \
        TRANSFORM \
        memcpy(out, z, 2 * n * sizeof(float)); \
    }

// kept: recalled_if_misaligned depends on earlier calls
FROM_VARIABLE(recalled_if_misaligned, (size_t)z % 16)

// kept: recalled_at_one_size depends on earlier calls
FROM_VARIABLE(recalled_at_one_size, n == 1000)

// kept: recalled_at_rare_sizes depends on earlier calls
FROM_SCRATCH(recalled_at_rare_sizes, n % 211 == 0)

// kept: recalled_in_place depends on earlier calls
FROM_SCRATCH(recalled_in_place, in == out)

// kept: recalled_scratch_if_misaligned depends on earlier calls
FROM_SCRATCH(recalled_scratch_if_misaligned, (size_t)out % 16)

#define IN_ROWS(name, is_recalled) \
    static float name##_work[2 * 512]; \
    void name(const float *in, float *out, int n, int rows) \
    { \
        float *z = name##_work; \
        if (n > 512) \
            return; \
        if (is_recalled) \
            out[0] = z[0]; \
        for (int row = 0; row < rows; row++) { \
            memcpy(z, in + 2 * n * row, 2 * n * sizeof(float)); \
            TRANSFORM \
            memcpy(out + 2 * n * row, z, 2 * n * sizeof(float)); \
        } \
    }

// kept: recalled_without_rows depends on earlier calls
IN_ROWS(recalled_without_rows, rows == -5)

// accelerated: never_recalled batch
IN_ROWS(never_recalled, 0)

static float strided_work[2 * 512];

// kept: recalled_without_stride it is a part of a function
/* Only its stages are a transform, and they do their work in the scratch. */
void recalled_without_stride(const float *in, float *out, int n, int stride)
{
    float *z = strided_work;
    if (n > 512)
        return;
    for (int k = 0; k < n && stride != 0; k++)
        z[2 * k] = in[2 * k * stride], z[2 * k + 1] = in[2 * k * stride + 1];
    TRANSFORM
    memcpy(out, z, 2 * n * sizeof(float));
}
