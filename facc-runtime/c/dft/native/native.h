/* Shared by the files that plan and drive FACC's own kernels. */
#ifndef FACC_NATIVE_INTERNAL_H
#define FACC_NATIVE_INTERNAL_H

#include <float.h>

#include "facc_codelet.h"
#include "facc_native.h"

#define facc_unit_for facc2_unit_for
#define facc_root_of_unity facc2_root_of_unity
#define facc_plan_passes facc2_plan_passes
#define facc_plan_rader facc2_plan_rader
#define facc_plan_bluestein facc2_plan_bluestein
#define facc_plan_tangling facc2_plan_tangling
#define facc_estimate_reversing facc2_estimate_reversing
#define facc_is_prime facc2_is_prime

/* Tables are computed in the widest type that the hardware has. */
#if LDBL_MANT_DIG == 64
typedef long double facc_wide;
#else
typedef double facc_wide;
#endif
typedef struct { facc_wide re, im; } facc_number;

struct facc_native {
    facc_pass passes[FACC_MOST_PASSES]; /* first, since a specialised kernel takes the plan for them */
    facc_fused run[FACC_LAYOUTS][FACC_LAYOUTS]; /* by input and output; null where it cannot be done */
    size_t n, scratch_bytes;
    facc_scalar scalar;
    const facc_unit *unit;
    facc_recipe recipe;

    /* Passes up to number `inner` run on memory without gaps. */
    unsigned count, inner;
    unsigned char radix[FACC_MOST_PASSES];
    const facc_codelet *codelets[FACC_MOST_PASSES];

    /* Of a convolution, or a matrix. */
    const facc_native *cyclic;
    const void *table, *filter;
};

/* The pass between the transform of n pairs and the spectrum of their 2n real samples. */
typedef struct {
    facc_pass pass;
    const facc_unit *unit;
} facc_tangling;

/* The widest unit of this machine with at most so many lanes. */
const facc_unit *facc_unit_for(facc_scalar scalar, size_t most_lanes);
int facc_is_prime(size_t n);

/* As `facc_native_estimate`, for a power of two whose output is bit-reversed. */
float facc_estimate_reversing(size_t n, facc_scalar scalar, facc_recipe *recipe);

/* exp(-2 pi i k / n) */
facc_number facc_root_of_unity(uint64_t k, uint64_t n);

/* Each completes a plan that has its size and scalar, or returns 0. */
int facc_plan_passes(facc_native *plan, const facc_recipe *recipe, const facc_allocator *memory);
int facc_plan_rader(facc_native *plan, const facc_allocator *memory);
int facc_plan_bluestein(facc_native *plan, const facc_allocator *memory);

int facc_plan_tangling(facc_tangling *tangling, size_t n, facc_scalar scalar, const facc_allocator *memory);

/* An unscaled call on pairs. Only what a kernel reads is set: clearing the struct would take as long as a small transform. */
FACC_INLINE void facc_start_call(facc_call *call, facc_scalar scalar, void *work, facc_window window, int sign)
{
    call->input_im = call->output_im = NULL, call->work = work, call->window = window;
    call->form = facc_form(FACC_PAIRS, FACC_PAIRS, sign, 1);
    facc_set_gains(call, scalar, -sign, 1, -sign);
}

FACC_INLINE size_t facc_lines(size_t bytes) { return (bytes + 63) & ~(size_t)63; }

FACC_INLINE void facc_put(void *table, size_t index, facc_scalar scalar, facc_wide value)
{
    if (scalar == FACC_F32)
        ((float *)table)[index] = (float)value;
    else
        ((double *)table)[index] = (double)value;
}

#endif
