/* Shared by the runtime's C files. */
#ifndef FACC_INTERNAL_H
#define FACC_INTERNAL_H

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#include "facc_backend.h"

#define facc_passes_plain facc2_passes_plain
#define facc_passes_avx2 facc2_passes_avx2
#define facc_bluestein_kernel facc2_bluestein_kernel
#define facc_untangling_table facc2_untangling_table
#define facc_turns_table facc2_turns_table
#define facc_run_relative facc2_run_relative
#define facc_complex_line facc2_complex_line
#define facc_real_line facc2_real_line
#define facc_line facc2_line
#define facc_is_off facc2_is_off
#define facc_enabled facc2_enabled
#define facc_set_enabled facc2_set_enabled
#define facc_run_rows facc2_run_rows
#define facc_run_fixed facc2_run_fixed

/* The memory of a plan's tables. Without a heap it is the arena's, which takes back all of a plan that fails. */
#ifdef FACC_BARE
#define facc_table(bytes) facc_plan_memory(NULL, NULL, bytes)
#define facc_drop_table(table) (void)(table)
#define FACC_ERRNO (int){0}
#else
#define facc_table malloc
#define facc_drop_table free
#define FACC_ERRNO errno
#endif

#define FACC_PI 3.14159265358979323846

/* Loops over samples, for one working precision. The working form is interleaved.
   A "peak" is the upper 32 bits of the largest magnitude, which orders as the magnitude does. */
typedef struct {
    uint32_t (*peak)(const void *data, size_t n);
    uint32_t (*gather)(void *to, const facc_array *from, size_t n); /* returns the peak */
    void (*scatter)(const facc_array *to, const void *from, size_t n, double scale);
    void (*rescale)(void *data, size_t n, double scale);
    void (*reverse)(void *to, const void *from, size_t n, const unsigned *reversed, double scale);
    void (*permute)(void *to, const void *from, size_t n, const unsigned short *list); /* to[k] = from[list[k]] */
    /* For k from 1 to n - 1: number k - 1 of `to` is c + table[k] * (from[k] - c), where c is the conjugate
       of from[n - k]. The table is conjugated if `turn` is -1, and each part of the result has a gain. */
    void (*untangle)(void *to, const void *from, const void *table, size_t n, int turn, double re_gain, double im_gain);
    void (*stride)(void *to, ptrdiff_t to_step, const void *from, ptrdiff_t from_step, size_t count, double gain);
    /* For the relatives, on arrays that are apart. `down` is the first number of a series that runs backwards, and `b` is
       a gain of it, or of imaginary parts. */
    void (*turn)(void *to, const void *from, const void *table, size_t n, int sign, double a, double b); /* may be in place */
    void (*weave)(void *to, const void *from, size_t n, double b); /* real parts from pair k, the others from n - 1 - k */
    void (*deal)(void *up, void *down, const void *pairs, size_t n, double b);
    void (*collect)(void *pairs, const void *up, const void *down, size_t n, double b);
    void (*mix)(void *to, const void *up, const void *down, size_t count, double a, double b);
    void (*weigh)(void *to, const void *from, const void *weights, size_t n, size_t parts); /* may be in place */
} facc_passes;

/* Indexed by `scalar == FACC_F64`. */
extern const facc_passes facc_passes_plain[2], facc_passes_avx2[2];

int facc_bluestein_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel);

void *facc_untangling_table(size_t n, facc_scalar scalar);
void *facc_turns_table(size_t n, facc_scalar scalar);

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

FACC_INLINE size_t facc_width(facc_scalar scalar) { return scalar & 15; }
FACC_INLINE int facc_is_float(facc_scalar scalar) { return scalar < 16; }

/* The precision that a job is computed in. */
FACC_INLINE facc_scalar facc_working(const facc_dft *job)
{
    facc_scalar in = job->input.scalar, out = job->output.scalar;
    if (!facc_is_float(out))
        return in == FACC_I16 && out == FACC_I16 ? FACC_F32 : FACC_F64;
    if (job->packing)
        return job->sign < 0 ? out : in;
    return in == FACC_F64 ? in : out;
}

FACC_INLINE const facc_plan *facc_find_plan(size_t n, unsigned kind)
{
    int *error = &FACC_ERRNO, saved = *error;
    const facc_plan *plan = facc_plan_for(n, kind);
    *error = saved;
    return plan;
}

/* An even number of real samples runs as half as many pairs. */
FACC_INLINE const facc_plan *facc_line_plan(const facc_dft *job, facc_scalar scalar)
{
    if (job->packing && job->n % 2)
        return facc_find_plan(job->n, scalar);
    return facc_find_plan(job->packing ? job->n / 2 : job->n, facc_kind(job, scalar));
}

/* Takes the thread's scratch, or answers NULL. A signal handler may arrive here while its thread is
   using the scratch, so its first byte marks it as taken. */
FACC_INLINE char *facc_claim(size_t bytes)
{
    int *error = &FACC_ERRNO, saved = *error;
    volatile char *scratch = facc_thread_scratch(bytes);
    *error = saved;
#ifdef FACC_BARE
    if (!scratch || __atomic_test_and_set(scratch, __ATOMIC_ACQUIRE))
        return NULL;
#else
    if (!scratch || *scratch)
        return NULL;
    *scratch = 1;
#endif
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
    switch (scalar) {
    case FACC_F32: return ((const float *)lane)[index];
    case FACC_F64: return ((const double *)lane)[index];
    case FACC_I16: return ((const int16_t *)lane)[index];
    default: return ((const int32_t *)lane)[index];
    }
}

/* An integer is rounded to the nearest, and must fit. */
FACC_INLINE void facc_store(const void *lane, size_t index, facc_scalar scalar, double value)
{
    switch (scalar) {
    case FACC_F32: ((float *)lane)[index] = (float)value; break;
    case FACC_F64: ((double *)lane)[index] = value; break;
    case FACC_I16: ((int16_t *)lane)[index] = (int16_t)(value + (value < 0 ? -0.5 : 0.5)); break;
    default: ((int32_t *)lane)[index] = (int32_t)(value + (value < 0 ? -0.5 : 0.5));
    }
}

/* How many numbers each lane of one row has, on the input's side or the output's. */
FACC_INLINE size_t facc_lane_length(const facc_dft *job, int is_output)
{
    const facc_kin kin = job->relative ? job->relative->kin : FACC_DFT;
    if (kin != FACC_DFT)
        return (kin == (is_output ? FACC_IMDCT : FACC_MDCT) ? 2 * job->n : job->n) + (kin == FACC_DCT1) - (kin == FACC_DST1);
    return job->packing && (job->sign < 0) == is_output ? facc_at(job->packing->length, job->n) : job->n;
}

/* One row of one side. */
FACC_INLINE facc_array facc_row(const facc_dft *job, int is_output, size_t row)
{
    facc_array array = is_output ? job->output : job->input;
    if (!job->rows)
        return array;
    const facc_pitch *rows = is_output ? &job->rows->output : &job->rows->input;
    const size_t width = facc_width(array.scalar);
    const char *re = array.re, *im = array.im;
    array.re = rows->pitch ? re + row * rows->pitch * width : ((char *const *)array.re)[row] + rows->re * width;
    if (im)
        array.im = rows->pitch ? im + row * rows->pitch * width : ((char *const *)array.im)[row] + rows->im * width;
    return array;
}

/* One transform with floating-point output, in the scratch that its plan asks for. If `dry`, it only
   checks the samples. */
int facc_complex_line(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work, int dry);
int facc_real_line(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work, int dry);

/* Either of the two, and without a copy where FACC's own kernels can take it. */
int facc_line(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work, int dry);

extern _Atomic int facc_is_off;
int facc_enabled(void);
void facc_set_enabled(int enabled);
int facc_run_relative(const facc_dft *job);
int facc_run_rows(const facc_dft *job, facc_scalar scalar, const facc_plan *plan);
int facc_run_fixed(const facc_dft *job, facc_scalar scalar, const facc_plan *plan);

#endif
