/* The part of FFTW's interface that FACC provides, in single and double precision. This is not FFTW. It is C89. */
#ifndef FFTW3_H
#define FFTW3_H

#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#if !defined __cplusplus && !defined FFTW_NO_Complex && defined _Complex_I && defined complex && defined I
typedef float _Complex fftwf_complex;
typedef double _Complex fftw_complex;
typedef long double _Complex fftwl_complex;
#else
typedef float fftwf_complex[2];
typedef double fftw_complex[2];
typedef long double fftwl_complex[2];
#endif

typedef struct fftwf_plan_s *fftwf_plan;
typedef struct fftw_plan_s *fftw_plan;
typedef struct fftwl_plan_s *fftwl_plan;

typedef enum {
    FFTW_R2HC, FFTW_HC2R, FFTW_DHT,
    FFTW_REDFT00, FFTW_REDFT01, FFTW_REDFT10, FFTW_REDFT11,
    FFTW_RODFT00, FFTW_RODFT01, FFTW_RODFT10, FFTW_RODFT11
} fftwf_r2r_kind, fftw_r2r_kind, fftwl_r2r_kind;

/* A length, with the strides of the input and the output. */
typedef struct { int n, is, os; } fftwf_iodim, fftw_iodim, fftwl_iodim;

#define FFTW_FORWARD (-1)
#define FFTW_BACKWARD (+1)
#define FFTW_NO_TIMELIMIT (-1.0)

/* Only FFTW_PRESERVE_INPUT and FFTW_WISDOM_ONLY change anything. There is no wisdom, so the second gives no plan. */
#define FFTW_MEASURE 0u
#define FFTW_DESTROY_INPUT 1u
#define FFTW_UNALIGNED 2u
#define FFTW_CONSERVE_MEMORY 4u
#define FFTW_EXHAUSTIVE 8u
#define FFTW_PRESERVE_INPUT 16u
#define FFTW_PATIENT 32u
#define FFTW_ESTIMATE 64u
#define FFTW_NO_SIMD (1u << 17)
#define FFTW_WISDOM_ONLY (1u << 21)

/* The arrays of the advanced interface, each with its embedding, stride and distance. */
#define FACC_FFTW_MANY(from, to) \
    int rank, const int *n, int howmany, from *in, const int *inembed, int istride, int idist, \
    to *out, const int *onembed, int ostride, int odist
#define FACC_FFTW_GURU int rank, const fftw_iodim *dims, int howmany_rank, const fftw_iodim *howmany_dims

/* `F` puts the precision's prefix before a name, `R` is its real type and `C` its complex one. */
#define FACC_FFTW_DECLARE(F, R, C) \
    F(plan) F(plan_dft_1d)(int n, C *in, C *out, int sign, unsigned flags); \
    F(plan) F(plan_dft_2d)(int n0, int n1, C *in, C *out, int sign, unsigned flags); \
    F(plan) F(plan_dft_3d)(int n0, int n1, int n2, C *in, C *out, int sign, unsigned flags); \
    F(plan) F(plan_dft)(int rank, const int *n, C *in, C *out, int sign, unsigned flags); \
    F(plan) F(plan_many_dft)(FACC_FFTW_MANY(C, C), int sign, unsigned flags); \
    F(plan) F(plan_guru_dft)(FACC_FFTW_GURU, C *in, C *out, int sign, unsigned flags); \
    \
    F(plan) F(plan_dft_r2c_1d)(int n, R *in, C *out, unsigned flags); \
    F(plan) F(plan_dft_r2c_2d)(int n0, int n1, R *in, C *out, unsigned flags); \
    F(plan) F(plan_dft_r2c_3d)(int n0, int n1, int n2, R *in, C *out, unsigned flags); \
    F(plan) F(plan_dft_r2c)(int rank, const int *n, R *in, C *out, unsigned flags); \
    F(plan) F(plan_many_dft_r2c)(FACC_FFTW_MANY(R, C), unsigned flags); \
    F(plan) F(plan_guru_dft_r2c)(FACC_FFTW_GURU, R *in, C *out, unsigned flags); \
    \
    F(plan) F(plan_dft_c2r_1d)(int n, C *in, R *out, unsigned flags); \
    F(plan) F(plan_dft_c2r_2d)(int n0, int n1, C *in, R *out, unsigned flags); \
    F(plan) F(plan_dft_c2r_3d)(int n0, int n1, int n2, C *in, R *out, unsigned flags); \
    F(plan) F(plan_dft_c2r)(int rank, const int *n, C *in, R *out, unsigned flags); \
    F(plan) F(plan_many_dft_c2r)(FACC_FFTW_MANY(C, R), unsigned flags); \
    F(plan) F(plan_guru_dft_c2r)(FACC_FFTW_GURU, C *in, R *out, unsigned flags); \
    \
    F(plan) F(plan_r2r_1d)(int n, R *in, R *out, fftw_r2r_kind kind, unsigned flags); \
    F(plan) F(plan_r2r_2d)(int n0, int n1, R *in, R *out, fftw_r2r_kind kind0, fftw_r2r_kind kind1, unsigned flags); \
    F(plan) F(plan_r2r_3d)(int n0, int n1, int n2, R *in, R *out, fftw_r2r_kind kind0, fftw_r2r_kind kind1, \
                           fftw_r2r_kind kind2, unsigned flags); \
    F(plan) F(plan_r2r)(int rank, const int *n, R *in, R *out, const fftw_r2r_kind *kind, unsigned flags); \
    F(plan) F(plan_many_r2r)(FACC_FFTW_MANY(R, R), const fftw_r2r_kind *kind, unsigned flags); \
    F(plan) F(plan_guru_r2r)(FACC_FFTW_GURU, R *in, R *out, const fftw_r2r_kind *kind, unsigned flags); \
    \
    void F(execute)(const F(plan) plan); \
    void F(execute_dft)(const F(plan) plan, C *in, C *out); \
    void F(execute_dft_r2c)(const F(plan) plan, R *in, C *out); \
    void F(execute_dft_c2r)(const F(plan) plan, C *in, R *out); \
    void F(execute_r2r)(const F(plan) plan, R *in, R *out); \
    void F(destroy_plan)(F(plan) plan); \
    \
    void *F(malloc)(size_t bytes); \
    R *F(alloc_real)(size_t count); \
    C *F(alloc_complex)(size_t count); \
    void F(free)(void *block); \
    int F(alignment_of)(R *array); \
    \
    void F(cleanup)(void); \
    void F(set_timelimit)(double seconds); \
    void F(forget_wisdom)(void); \
    int F(import_system_wisdom)(void); \
    int F(import_wisdom_from_file)(FILE *file); \
    int F(import_wisdom_from_filename)(const char *name); \
    int F(import_wisdom_from_string)(const char *text); \
    void F(export_wisdom_to_file)(FILE *file); \
    int F(export_wisdom_to_filename)(const char *name); \
    char *F(export_wisdom_to_string)(void); \
    \
    int F(init_threads)(void); \
    void F(plan_with_nthreads)(int count); \
    void F(make_planner_thread_safe)(void); \
    void F(cleanup_threads)(void);

#define FACC_FFTW_SINGLE(name) fftwf_##name
#define FACC_FFTW_DOUBLE(name) fftw_##name
FACC_FFTW_DECLARE(FACC_FFTW_SINGLE, float, fftwf_complex)
FACC_FFTW_DECLARE(FACC_FFTW_DOUBLE, double, fftw_complex)

/* These are not defined. Templates of C++ name every precision, and use only one. */
#define FACC_FFTW_LONG(name) fftwl_##name
FACC_FFTW_DECLARE(FACC_FFTW_LONG, long double, fftwl_complex)

#ifdef __cplusplus
}
#endif

#endif
