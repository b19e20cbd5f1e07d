/* Knows a table by two weighted sums of its numbers. `backend/layout/sketch.rs` of facc-synth takes the same sums. */
#include "tables.h"

/* A float of a smaller magnitude may be an integer. */
static const double SMALLEST = 1e-30;

static double number_at(const unsigned char *at, const facc_sketch *sketch)
{
    union { float f32; double f64; uint32_t u32; uint64_t u64; } number;
    if (sketch->width == 4)
        return memcpy(&number, at, 4), sketch->tolerance > 0 ? (double)number.f32 : (double)number.u32;
    return memcpy(&number, at, 8), sketch->tolerance > 0 ? number.f64 : (double)number.u64;
}

int facc_fits_sketch(const facc_sketch *sketch, const void *data, size_t bytes)
{
    if (!sketch->width)
        return 0;

    uint64_t state = 1;
    double sums[2] = {0, 0};
    for (size_t at = 0; at < bytes; at += sketch->width) {
        const double number = number_at((const unsigned char *)data + at, sketch);
        if (number != 0 && number < SMALLEST && number > -SMALLEST)
            return 0;
        state = state * 6364136223846793005u + 1442695040888963407u;
        for (int index = 0; index < 2; index++) {
            const int bits = (int)(state >> (48 - 16 * index) & 0xFFFF);
            sums[index] += (bits >> 15 ? -bits : bits + 0x8000) / 32768.0 * number;
        }
    }

    /* NaN fails these tests. */
    for (int index = 0; index < 2; index++)
        if (!(sums[index] - sketch->sums[index] <= sketch->tolerance && sketch->sums[index] - sums[index] <= sketch->tolerance))
            return 0;
    return 1;
}
