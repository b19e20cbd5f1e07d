/* Is compiled once for the layer, and once for the real FFTW. SOLVER names the function. */
#include <fftw3.h>

#include "problem.h"

#define BY_RANK(F, name, ...) \
    (p->rank == 1 ? F(name##_1d)(n[0], __VA_ARGS__) : p->rank == 2 ? F(name##_2d)(n[0], n[1], __VA_ARGS__) \
     : p->rank == 3 ? F(name##_3d)(n[0], n[1], n[2], __VA_ARGS__) : F(name)(p->rank, n, __VA_ARGS__))
#define BASIC_R2R(F) \
    (p->rank == 1 ? F(plan_r2r_1d)(n[0], from, to, kinds[0], flags) \
     : p->rank == 2 ? F(plan_r2r_2d)(n[0], n[1], from, to, kinds[0], kinds[1], flags) \
     : p->rank == 3 ? F(plan_r2r_3d)(n[0], n[1], n[2], from, to, kinds[0], kinds[1], kinds[2], flags) \
     : F(plan_r2r)(p->rank, n, from, to, kinds, flags))
#define ARRAY(at, layout) at, layout.has_embedding ? layout.embedding : NULL, layout.stride, layout.distance
#define NOT_BASIC(F, name, ...) \
    (p->interface == GURU ? F(plan_guru_##name)(p->rank, dims, 1, &repeat, from, to, __VA_ARGS__) \
                          : F(plan_many_##name)(p->rank, n, p->howmany, ARRAY(from, p->in), ARRAY(to, p->out), __VA_ARGS__))

#define SOLVE(F) \
    F(plan) plan; \
    if (p->family == R2R) \
        plan = is_basic ? BASIC_R2R(F) : NOT_BASIC(F, r2r, kinds, flags); \
    else if (p->family == R2C) \
        plan = is_basic ? BY_RANK(F, plan_dft_r2c, from, to, flags) : NOT_BASIC(F, dft_r2c, flags); \
    else if (p->family == C2R) \
        plan = is_basic ? BY_RANK(F, plan_dft_c2r, from, to, flags) : NOT_BASIC(F, dft_c2r, flags); \
    else \
        plan = is_basic ? BY_RANK(F, plan_dft, from, to, sign, flags) : NOT_BASIC(F, dft, sign, flags); \
    if (!plan) \
        return 0; \
    if (in == from) \
        F(execute)(plan); \
    else if (p->family == R2R) \
        F(execute_r2r)(plan, in, out); \
    else if (p->family == R2C) \
        F(execute_dft_r2c)(plan, in, out); \
    else if (p->family == C2R) \
        F(execute_dft_c2r)(plan, in, out); \
    else \
        F(execute_dft)(plan, in, out); \
    F(destroy_plan)(plan); \
    return 1

#define SINGLE(name) fftwf_##name
#define DOUBLE(name) fftw_##name

int SOLVER(const problem *p, void *from, void *to, void *in, void *out)
{
    const int *n = p->n, is_basic = p->interface == BASIC, sign = p->family == FORWARD ? FFTW_FORWARD : FFTW_BACKWARD;
    const unsigned flags = FFTW_ESTIMATE | FFTW_UNALIGNED | (p->keeps_input ? FFTW_PRESERVE_INPUT : 0);
    const fftw_iodim repeat = {p->howmany, p->in.distance, p->out.distance};
    fftw_iodim dims[MOST_RANK];
    fftw_r2r_kind kinds[MOST_RANK];
    for (int d = 0; d < p->rank; d++) {
        dims[d] = (fftw_iodim){n[d], p->in.steps[d], p->out.steps[d]};
        kinds[d] = (fftw_r2r_kind)p->kinds[d];
    }

    if (p->is_double) {
        SOLVE(DOUBLE);
    }
    SOLVE(SINGLE);
}
