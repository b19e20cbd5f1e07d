/* Shared by the runtime's C files. */
#ifndef FACC_INTERNAL_H
#define FACC_INTERNAL_H

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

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
#define facc_run_grid facc2_run_grid
#define facc_run_fixed facc2_run_fixed
#define facc_plan_on_back_end facc2_plan_on_back_end
#define facc_may_prepare facc2_may_prepare
#define facc_claim facc2_claim
#define facc_libraries facc2_libraries
#define facc_enlist facc2_enlist
#define facc_record_verdict facc2_record_verdict

/* Whether FACC's own kernels take every size that tuning does not give away. `fused.c` explains FACC_NATIVE. */
#if defined FACC_NATIVE && FACC_NATIVE > 0 && defined __ELF__
#define FACC_NATIVE_TAKES_ALL 1
#else
#define FACC_NATIVE_TAKES_ALL 0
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
    /* As `stride`, between the two precisions. */
    void (*widen)(double *to, ptrdiff_t to_step, const float *from, ptrdiff_t from_step, size_t count, double gain);
    void (*narrow)(float *to, ptrdiff_t to_step, const double *from, ptrdiff_t from_step, size_t count, double gain);
} facc_passes;

/* Indexed by `scalar == FACC_F64`. */
extern const facc_passes facc_passes_plain[2], facc_passes_avx2[2];

facc_outcome facc_bluestein_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel, const facc_allocator *memory);

/* The same as `facc_backend_kernel`, but a size that it declines becomes a convolution. */
#if FACC_NATIVE_TAKES_ALL
FACC_OPTIONAL
#endif
facc_outcome facc_plan_on_back_end(size_t n, facc_scalar scalar, facc_kernel *kernel, const facc_allocator *memory);

FACC_OPTIONAL void *facc_untangling_table(size_t n, facc_scalar scalar, const facc_allocator *memory);
FACC_OPTIONAL void *facc_turns_table(size_t n, facc_scalar scalar, const facc_allocator *memory);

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
    return peak == 0 || range == FACC_ANY_RANGE || (facc_exponent(peak, scalar) >= -range && facc_exponent(peak, scalar) < range);
}

FACC_INLINE size_t facc_width(facc_scalar scalar) { return scalar & 15; }

/* An even number of real samples runs as half as many pairs. */
FACC_INLINE const facc_plan *facc_line_plan(const facc_dft *job, facc_scalar scalar)
{
    if (job->packing && job->n % 2)
        return facc_plan_for(job->library, job->n, scalar);
    return facc_plan_for(job->library, job->packing ? job->n / 2 : job->n, facc_kind(job, scalar));
}

/* `facc_claim` takes scratch for one call, or answers NULL. The first 64 of its `bytes` are the runtime's own, and
   it gives what follows them. `facc_unclaim` hands that back, and returns `done`. */
#ifdef FACC_BARE
enum { FACC_STACK_BYTES = 0 };

/* An interrupt may arrive here while the scratch is in use, so its first byte marks it as taken. */
FACC_INLINE char *facc_claim(size_t bytes)
{
    char *scratch = facc_thread_scratch(bytes);
    return scratch && !__atomic_test_and_set(scratch, __ATOMIC_ACQUIRE) ? scratch + 64 : NULL;
}

FACC_INLINE int facc_unclaim(char *work, int done)
{
    __atomic_clear(work - 64, __ATOMIC_RELEASE);
    return done;
}
#else
/* Scratch up to this size is on the stack, of which a microcontroller has too little. */
enum { FACC_STACK_BYTES = 4096 + 512 };

char *facc_claim(size_t bytes);

/* A block starts with a pointer to the flag that marks it as taken. */
FACC_INLINE int facc_unclaim(char *work, int done)
{
    atomic_store_explicit(*(atomic_int **)(work - 64), 0, memory_order_release);
    return done;
}
#endif

FACC_INLINE size_t facc_round_up(size_t bytes) { return (bytes + 63) & ~(size_t)63; }

/* The room that n complex numbers take in scratch. */
FACC_INLINE size_t facc_room(size_t n, facc_scalar scalar) { return facc_round_up(2 * n * scalar); }

/* All the scratch that a line of n points may need, if its kernel needs so many bytes. */
FACC_INLINE size_t facc_line_scratch(size_t n, facc_scalar scalar, size_t kernel_bytes) { return 64 + 2 * facc_room(n + 1, scalar) + kernel_bytes; }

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

/* Copies `count` evenly spaced numbers, times a gain. One side has the precision of `passes`. */
FACC_INLINE void facc_convert(const facc_passes *passes, const void *to, ptrdiff_t to_step, facc_scalar to_scalar, const void *from,
                              ptrdiff_t from_step, facc_scalar from_scalar, size_t count, double gain)
{
    if (to_scalar == from_scalar)
        passes->stride((void *)to, to_step, from, from_step, count, gain);
    else if (to_scalar == FACC_F64 && from_scalar == FACC_F32)
        passes->widen((double *)to, to_step, from, from_step, count, gain);
    else if (to_scalar == FACC_F32 && from_scalar == FACC_F64)
        passes->narrow((float *)to, to_step, from, from_step, count, gain);
    else
        for (ptrdiff_t k = 0; k < (ptrdiff_t)count; k++) {
            const double number = facc_load((const char *)from + k * from_step * (ptrdiff_t)facc_width(from_scalar), 0, from_scalar);
            facc_store((const char *)to + k * to_step * (ptrdiff_t)facc_width(to_scalar), 0, to_scalar, gain * number);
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

/* The job for one row. */
FACC_INLINE facc_dft facc_one_row(const facc_dft *job, size_t row)
{
    facc_dft line = *job;
    line.input = facc_row(job, 0, row), line.output = facc_row(job, 1, row), line.rows = NULL;
    return line;
}

/* One transform with floating-point output, in the scratch that its plan asks for. If `dry`, it only
   checks the samples. */
int facc_complex_line(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work, int dry);
FACC_OPTIONAL int facc_real_line(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work, int dry);

/* Either of the two, and without a copy where FACC's own kernels can take it. */
int facc_line(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work, int dry);

extern _Atomic int facc_is_off;
int facc_enabled(void);
void facc_set_enabled(int enabled);

#ifndef FACC_BARE
/* The libraries whose short way may be open. `facc_enlist` adds one, and says whether it is in the list by now. */
extern _Atomic(facc_library *) facc_libraries;
int facc_enlist(facc_library *library);

/* Whether this thread may plan, check and map memory: not in real-time mode, unless it is rehearsing. */
int facc_may_prepare(void);
#endif

void facc_record_verdict(facc_verdicts *verdicts, const facc_shape *shape, int verdict);

FACC_OPTIONAL int facc_run_relative(const facc_dft *job);
FACC_OPTIONAL int facc_run_rows(const facc_dft *job, facc_scalar scalar, const facc_plan *plan);
int facc_run_grid(const facc_dft *job, facc_scalar scalar, const facc_plan *plan);
FACC_OPTIONAL int facc_run_fixed(const facc_dft *job, facc_scalar scalar, const facc_plan *plan);

#endif
