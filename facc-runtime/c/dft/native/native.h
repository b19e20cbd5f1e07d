/* Shared by the files that plan and drive FACC's own kernels. */
#ifndef FACC_NATIVE_INTERNAL_H
#define FACC_NATIVE_INTERNAL_H

#include "facc_codelet.h"
#include "facc_native.h"
#include "../roots.h"

#define facc_unit_for facc2_unit_for
#define facc_plan_columns facc2_plan_columns
#define facc_plan_passes facc2_plan_passes
#define facc_plan_natural_lanes facc2_plan_natural_lanes
#define facc_plan_rader facc2_plan_rader
#define facc_plan_bluestein facc2_plan_bluestein
#define facc_plan_tangling facc2_plan_tangling
#define facc_estimate_reversing facc2_estimate_reversing
#define facc_is_prime facc2_is_prime
#define facc_isa_suits facc2_isa_suits
#define facc_clock facc2_clock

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
    facc_codelet first[FACC_LAYOUTS], middle[FACC_MOST_PASSES], last[FACC_LAYOUTS]; /* the middle ones by their level */

    /* Of a convolution, or a matrix. */
    const facc_native *cyclic;
    const void *table, *filter;
};

/* The pass between the transform of n pairs and the spectrum of their 2n real samples. */
typedef struct {
    facc_pass pass;
    facc_pass packed; /* for the codelets that keep pairs packed; without a table if the size is not for them */
    const facc_set *set;
} facc_tangling;

/* The passes down a grid's columns, in the order in which they run. There are none if the length is not for them. */
enum { FACC_MOST_COLUMN = 4096 };
typedef struct {
    unsigned count;
    unsigned char radix[8];
    const void *roots; /* all those of the length, as pairs */
} facc_column_plan;

/* Whether a plan that nobody has measured is to use this instruction set for n points. */
int facc_isa_suits(facc_isa isa, size_t n);

/* What 512-bit arithmetic does to this machine's clock. A test sets it, to stand for another machine. */
typedef enum { FACC_CLOCK_UNKNOWN, FACC_CLOCK_STAYS, FACC_CLOCK_DROPS } facc_clock_habit;
extern _Atomic int facc_clock;

/* The widest unit of this machine with at most so many lanes. */
const facc_unit *facc_unit_for(facc_scalar scalar, size_t most_lanes);
int facc_is_prime(size_t n);

/* As `facc_native_estimate`, for a power of two whose input or output is bit-reversed. */
float facc_estimate_reversing(size_t n, facc_scalar scalar, facc_recipe *recipe);

/* Each completes a plan that has its size and scalar, or returns 0. */
int facc_plan_passes(facc_native *plan, const facc_recipe *recipe, const facc_allocator *memory);
int facc_plan_rader(facc_native *plan, const facc_allocator *memory);
int facc_plan_bluestein(facc_native *plan, const facc_allocator *memory);

/* Gives each pass of a plan its `natural_table` too, or returns 0. */
int facc_plan_natural_lanes(facc_native *plan, const facc_allocator *memory);

int facc_plan_tangling(facc_tangling *tangling, size_t n, facc_scalar scalar, const facc_allocator *memory);
int facc_plan_columns(facc_column_plan *plan, size_t n, facc_scalar scalar, const facc_allocator *memory);

/* An unscaled call on pairs. Only what a kernel reads is set: clearing the struct would take as long as a small transform. */
FACC_INLINE void facc_start_call(facc_call *call, facc_scalar scalar, void *work, facc_window window, int sign)
{
    call->input_im = call->output_im = NULL, call->work = work, call->window = window;
    call->form = facc_form(FACC_PAIRS, FACC_PAIRS, sign, 1);
    facc_set_gains(call, scalar, -sign, 1, -sign);
}

FACC_INLINE size_t facc_lines(size_t bytes) { return (bytes + 63) & ~(size_t)63; }

#endif
