/* The seam between the runtime and its back ends. Adapters never see it. */
#ifndef FACC_BACKEND_H
#define FACC_BACKEND_H

#include "facc.h"

#define facc_backend_kernel facc2_backend_kernel
#define facc_portable_kernel facc2_portable_kernel
#define facc_plan_init facc2_plan_init
#define facc_plan_for facc2_plan_for
#define facc_plan_memory facc2_plan_memory
#define facc_thread_scratch facc2_thread_scratch

/* An unscaled complex DFT of one size and precision, on interleaved data in natural order.
   It lives for ever and may run on many threads at once. `run` neither allocates nor locks. */
typedef struct {
    void (*run)(const void *state, int sign, const void *input, void *output, void *scratch);
    const void *state;
    size_t scratch_bytes; /* the scratch is aligned to 64 bytes */
    size_t alignment;     /* of input and output: a power of two, 64 at most */
    int in_place;         /* whether input may equal output; otherwise the input is left alone */
} facc_kernel;

/* What a back end provides. Returns 0 for a size that it does not serve. */
int facc_backend_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel);
/* The same, in plain C, for sizes whose prime factors are small. */
int facc_portable_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel);

typedef struct {
    facc_kernel kernel;
    const unsigned *reversed; /* the bit reversal, if the size is a power of two */
    const void *untangling;   /* n factors, in a plan for real data; or the table of FACC_TURNS */
    const facc_quick *quick;  /* set if the kernel is FACC's own */
    size_t scratch_bytes;     /* all that a call needs */
} facc_plan;

/* Added to a scalar like FACC_REAL, asks for a plan without FACC's own kernels. */
enum { FACC_NOT_NATIVE = 16 };

/* The same for a plan that has only the factors of the DFT's relatives. */
enum { FACC_TURNS = FACC_REAL | FACC_REVERSING };

/* Plans a size on the back end, directly or as a convolution. Returns 0 on failure. */
int facc_plan_init(facc_plan *plan, size_t n, unsigned kind);

/* What the host provides: the shared plan, and the calling thread's scratch, whose first 64
   bytes start as zeros and which does not move while the first of them is set. Both answer
   NULL on failure. */
const facc_plan *facc_plan_for(size_t n, unsigned kind);
void *facc_thread_scratch(size_t bytes);
/* And the memory of FACC's own kernels, as the function of a `facc_allocator`. */
void *facc_plan_memory(void *context, void *block, size_t bytes);

#endif
