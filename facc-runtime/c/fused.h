/* A plan on FACC's own kernels, as the rest of the runtime sees it. */
#ifndef FACC_FUSED_H
#define FACC_FUSED_H

#include "internal.h"
#include "native/native.h"

#define facc_fuse facc2_fuse
#define facc_real_kernel facc2_real_kernel

typedef struct {
    facc_quick quick; /* first, so that a plan's `quick` leads here */
    const facc_native *native;
    facc_fused kernels[FACC_FORMS]; /* these take `native` as their state, and scratch from the call */
    facc_tangling tangling;         /* in a plan for real data */
    size_t scratch_bytes;
} facc_fusion;

/* Sets the plan's `kernel` and `quick`. Returns 0 if the size is left to the other back end. */
int facc_fuse(facc_plan *plan, size_t n, unsigned kind);

/* For `facc_call_real`. Its state is a fusion, and its scratch comes from the call. */
int facc_real_kernel(const void *state, const void *input, void *output, facc_call *call);

#endif
