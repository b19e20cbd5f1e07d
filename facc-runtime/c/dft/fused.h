/* A plan on FACC's own kernels, as the rest of the runtime sees it. */
#ifndef FACC_FUSED_H
#define FACC_FUSED_H

#include "../internal.h"
#include "native/native.h"

#define facc_is_native facc2_is_native
#define facc_has_wishes facc2_has_wishes
#define facc_is_reachable facc2_is_reachable
#define facc_fuse facc2_fuse
#define facc_real_kernel facc2_real_kernel

enum { FACC_LINE_UNITS = 3 };

typedef struct {
    facc_quick quick; /* first, so that a plan's `quick` leads here */
    const facc_native *native;
    facc_fused kernels[FACC_FORMS]; /* these take `native` as their state, and scratch from the call */
    facc_tangling tangling;         /* in a plan for real data */
    size_t claimed_bytes;           /* as much as the long way needs, so that a rehearsal of either serves both */

    /* In a program with batches or grids. The units are those with vectors, from the widest down. */
    const facc_unit *line_units[FACC_LINE_UNITS];
    facc_column_plan columns;
} facc_fusion;

/* Whether the library asks for anything at this size. If not, its plan is the common one. */
int facc_has_wishes(const facc_library *library, size_t n, unsigned kind);

/* Whether a plan is for FACC's own kernels, and not for the other back end. */
int facc_is_native(const facc_library *library, size_t n, unsigned kind);

/* Whether an adapter of this program may ask for such a plan, to judge by the codelets that are linked. */
int facc_is_reachable(size_t n, unsigned kind);

/* Sets the plan's `kernel` and `quick`, or returns 0. */
int facc_fuse(facc_plan *plan, const facc_library *library, size_t n, unsigned kind, const facc_allocator *memory);

/* For `facc_call_real`. Its state is a fusion, and its scratch comes from the call. */
int facc_real_kernel(const void *state, const void *input, void *output, facc_call *call);

#endif
