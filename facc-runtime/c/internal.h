/* Shared by the runtime's C files. */
#ifndef FACC_INTERNAL_H
#define FACC_INTERNAL_H

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#include "facc_backend.h"

#define facc_passes_plain facc1_passes_plain
#define facc_passes_avx2 facc1_passes_avx2
#define facc_bluestein_kernel facc1_bluestein_kernel
#define facc_untangling_table facc1_untangling_table

#define FACC_PI 3.14159265358979323846

/* Loops over samples, for one working precision. The working form is interleaved.
   A "peak" is the upper 32 bits of the largest magnitude, which orders as the magnitude does. */
typedef struct {
    uint32_t (*peak)(const void *data, size_t n);
    uint32_t (*gather)(void *to, const facc_array *from, size_t n); /* returns the peak */
    void (*scatter)(const facc_array *to, const void *from, size_t n, double scale);
    void (*rescale)(void *data, size_t n, double scale);
    void (*reverse)(void *to, const void *from, size_t n, const unsigned *reversed, double scale);
    /* For k from 1 to n - 1: number k - 1 of `to` is c + table[k] * (from[k] - c), where c is the conjugate
       of from[n - k]. The table is conjugated if `turn` is -1, and each part of the result has a gain. */
    void (*untangle)(void *to, const void *from, const void *table, size_t n, int turn, double re_gain, double im_gain);
    void (*stride)(void *to, ptrdiff_t to_step, const void *from, ptrdiff_t from_step, size_t count, double gain);
} facc_passes;

/* Indexed by `scalar == FACC_F64`. */
extern const facc_passes facc_passes_plain[2], facc_passes_avx2[2];

int facc_bluestein_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel);

void *facc_untangling_table(size_t n, facc_scalar scalar);

FACC_INLINE const facc_passes *facc_passes_for(facc_scalar scalar)
{
#ifdef FACC_HAVE_AVX2
    if (__builtin_cpu_supports("avx2"))
        return &facc_passes_avx2[scalar == FACC_F64];
#endif
    return &facc_passes_plain[scalar == FACC_F64];
}

FACC_INLINE int facc_exponent(uint32_t peak, facc_scalar scalar)
{
    return scalar == FACC_F32 ? (int)(peak >> 23) - 127 : (int)(peak >> 20) - 1023;
}

FACC_INLINE int facc_in_range(uint32_t peak, facc_scalar scalar, int range)
{
    return peak == 0 || (facc_exponent(peak, scalar) >= -range && facc_exponent(peak, scalar) < range);
}

/* Finds the plan and takes the thread's scratch, or answers NULL. A signal handler may arrive here
   while its thread is using the scratch, so its first byte marks it as taken. */
FACC_INLINE char *facc_claim(size_t n, unsigned kind, const facc_plan **plan)
{
    int *error = &errno, saved = *error;
    volatile char *scratch = (*plan = facc_plan_for(n, kind)) ? facc_thread_scratch((*plan)->scratch_bytes) : NULL;
    *error = saved;
    if (!scratch || *scratch)
        return NULL;
    *scratch = 1;
    return (char *)scratch + 64;
}

FACC_INLINE int facc_unclaim(char *work, int done)
{
    *(volatile char *)(work - 64) = 0;
    return done;
}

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
