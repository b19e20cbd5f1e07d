/* Shared by the runtime's C files. */
#ifndef FACC_INTERNAL_H
#define FACC_INTERNAL_H

#include <stdint.h>
#include <stdlib.h>

#include "facc_backend.h"

#define facc_passes_plain facc1_passes_plain
#define facc_passes_avx2 facc1_passes_avx2
#define facc_bluestein_kernel facc1_bluestein_kernel

#define FACC_PI 3.14159265358979323846

/* Loops over samples, for one working precision. The working form is interleaved.
   A "peak" is the upper 32 bits of the largest magnitude, which orders as the magnitude does. */
typedef struct {
    uint32_t (*peak)(const void *data, size_t n);
    uint32_t (*gather)(void *to, const facc_array *from, size_t n); /* returns the peak */
    void (*scatter)(const facc_array *to, const void *from, size_t n, double scale);
    void (*rescale)(void *data, size_t n, double scale);
    void (*reverse)(void *to, const void *from, size_t n, const unsigned *reversed, double scale);
} facc_passes;

/* Indexed by `scalar == FACC_F64`. */
extern const facc_passes facc_passes_plain[2], facc_passes_avx2[2];

int facc_bluestein_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel);

FACC_INLINE size_t facc_round_up(size_t bytes) { return (bytes + 63) & ~(size_t)63; }

/* The room that n complex numbers take in scratch. */
FACC_INLINE size_t facc_room(size_t n, facc_scalar scalar) { return facc_round_up(2 * n * scalar); }

FACC_INLINE int facc_interleaved(const facc_array *array, facc_scalar scalar)
{
    return array->scalar == scalar && array->step == 2 && (const char *)array->im == (const char *)array->re + scalar;
}

FACC_INLINE double facc_load(const void *lane, size_t index, facc_scalar scalar)
{
    return scalar == FACC_F32 ? ((const float *)lane)[index] : ((const double *)lane)[index];
}

FACC_INLINE void facc_store(const void *lane, size_t index, facc_scalar scalar, double value)
{
    if (scalar == FACC_F32)
        ((float *)lane)[index] = (float)value;
    else
        ((double *)lane)[index] = value;
}

#endif
