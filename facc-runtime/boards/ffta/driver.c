/* Chooses between the library's small and large transforms, keeps their tables, and listens for errors. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#include "facc_ffta.h"

static volatile int has_failed;

static void on_error(void *device, int kind, void *detail, unsigned code)
{
    (void)device, (void)kind, (void)detail, (void)code;
    has_failed = 1;
}

/* Made at the first call of a size, and kept. */
static const float *twiddles_for(size_t n)
{
    static float *tables[32];
    float **table = &tables[__builtin_ctz((unsigned)n)];
    /* newlib's `aligned_alloc` does not link. */
    char *block = *table ? NULL : malloc(2 * n * sizeof(float) + FACC_FFTA_ALIGNMENT);
    if (block) {
        *table = (float *)(block + -(uintptr_t)block % FACC_FFTA_ALIGNMENT);
        accel_twidfft(*table, (int)n);
    }
    return *table;
}

int facc_ffta_transform(int sign, const float *input, float *output, float scale, size_t n)
{
    const int saved = errno;
    const float *twiddles;
    /* The library's own handler says nothing, and the program's must not hear of a call that it did not make. */
    facc_ffta_handler *const theirs = accel_fft_error_handler;
    accel_fft_set_error_handler(on_error);
    has_failed = 0;
    if (n <= FACC_FFTA_MOST_SMALL)
        (sign < 0 ? accel_cfft_small : accel_ifft_small)(input, output, scale, (int)n);
    else if ((twiddles = twiddles_for(n)))
        (sign < 0 ? accel_cfft_large : accel_ifft_large)(input, output, twiddles, 1, scale, (int)n);
    else
        has_failed = 1;
    accel_fft_set_error_handler(theirs);
    errno = saved;
    return !has_failed;
}
