/* Calls that go to the original, and that fill less of their scratch than they read. */
#include "stages.h"
#include <stdlib.h>
#include <string.h>

#define TRANSFORM \
    REORDER(float, EVEN, ODD, n) \
    STAGES(float, EVEN, ODD, n, -1) \
    memcpy(out, z, 2 * n * sizeof(float));

#define GATHERED(name, LOOP) \
    static float name##_work[2 * 256]; \
    void name(const float *in, float *out, int n, int stride) \
    { \
        float *z = name##_work; \
        if (n > 256 || stride > 1000) \
            return; \
        LOOP \
            z[2 * k] = in[2 * k * stride], z[2 * k + 1] = in[2 * k * stride + 1]; \
        TRANSFORM \
    }

// accelerated: filled_always complex DFT
GATHERED(filled_always, for (int k = 0; k < n; k++))

// kept: unfilled_at_one_stride may fill less of its scratch
GATHERED(unfilled_at_one_stride, for (int k = 0; k < n && stride != 99; k++))

// kept: unfilled_at_small_sizes reads the samples that the call before has left
GATHERED(unfilled_at_small_sizes, for (int k = 0; k < n && n % 37 != 0; k++))

// kept: unfilled_at_one_alignment reads the samples that the call before has left
GATHERED(unfilled_at_one_alignment, for (int k = 0; k < n && (size_t)out % 16 != 8; k++))

static float real_work[2 * 256];

// kept: unfilled_in_place it is a part of a function
/* A real transform whose output is longer than its input, so that no call in place is verified. */
void unfilled_in_place(const float *in, float *out, int n)
{
    float *z = real_work;
    if (n < 2 || n > 256)
        return;
    for (int k = 0; k < n && in != out; k++)
        z[2 * k] = in[k], z[2 * k + 1] = 0;
    REORDER(float, EVEN, ODD, n)
    STAGES(float, EVEN, ODD, n, -1)
    memcpy(out, z, (n / 2 + 1) * 2 * sizeof(float));
}

// accelerated: filled_unless_same complex DFT
/* `done` is only compared. It stands for a result that is there already. */
void filled_unless_same(const float *in, float *z, int n, const float *done)
{
    if (n < 2 || n > 256 || in == done)
        return;
    for (int k = 0; k < 2 * n; k++)
        z[k] = in[k];
    REORDER(float, EVEN, ODD, n)
    STAGES(float, EVEN, ODD, n, -1)
}

static float counted_work[2 * 256];

// kept: unfilled_with_an_option it is a part of a function
void unfilled_with_an_option(const float *in, float *out, int n, const char *count)
{
    float *z = counted_work;
    if (n < 2 || n > 256)
        return;
    memcpy(z, in, 2 * sizeof(float) * (count ? *count : n));
    REORDER(float, EVEN, ODD, n)
    STAGES(float, EVEN, ODD, n, -1)
    memcpy(out, z, 2 * sizeof(float) * n);
}

static int skipped;

void unfilled_skip(int count) { skipped = count; }

// kept: unfilled_by_global may fill less of its scratch
GATHERED(unfilled_by_global, for (int k = skipped; k < n; k++))

#define PLANNED(name, BYTES) \
    struct name { int n; struct { int bytes; } copied; float *work; }; \
    void *name##_new(int n) \
    { \
        struct name *p = malloc(sizeof *p); \
        p->n = n, p->copied.bytes = 2 * n * sizeof(float), p->work = calloc(2 * n, sizeof(float)); \
        return p; \
    } \
    void name##_fft(void *plan, const float *in, float *out) \
    { \
        struct name *p = plan; \
        float *z = p->work; \
        int n = p->n; \
        memcpy(z, in, BYTES); \
        TRANSFORM \
    }

// kept: shortened_fft may fill less of its scratch
PLANNED(shortened, p->copied.bytes)

void shortened_set(void *plan, int bytes) { ((struct shortened *)plan)->copied.bytes = bytes; }

// kept: disguised_fft `disguised_export` also uses
PLANNED(disguised, 2 * n * sizeof(float))

/* The caller gets a pointer to the scratch, in the guise of floats. */
void disguised_export(void *plan, float *words) { memcpy(words, &((struct disguised *)plan)->work, sizeof(float *)); }

static float outlived_work[2 * 256];

// kept: outlived_fft it is a part of a function
/* Only its stages may be replaced, since they do their work in the scratch. */
void outlived_fft(const float *in, float *out, int n)
{
    float *z = outlived_work;
    if (n > 256)
        return;
    memcpy(z, in, 2 * n * sizeof(float));
    TRANSFORM
}

// accelerated: outliving_fft complex DFT
/* Without an input, it transforms what the other function has left. */
void outliving_fft(const float *in, float *z, int n)
{
    if (n > 256)
        return;
    memcpy(z, in ? in : outlived_work, 2 * n * sizeof(float));
    REORDER(float, EVEN, ODD, n)
    STAGES(float, EVEN, ODD, n, -1)
}
