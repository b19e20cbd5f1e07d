/* The seam between the runtime and its back ends. Adapters never see it. */
#ifndef FACC_BACKEND_H
#define FACC_BACKEND_H

#include "facc.h"

#define facc_backend_kernel facc2_backend_kernel
#define facc_portable_kernel facc2_portable_kernel
#define facc_plan_init facc2_plan_init
#define facc_plan_for facc2_plan_for
#define facc_cached_plan facc2_cached_plan
#define facc_warm_up facc2_warm_up
#define facc_begin_rehearsal facc2_begin_rehearsal
#define facc_end_rehearsal facc2_end_rehearsal
#define facc_set_real_time facc2_set_real_time
#define facc_at_unload facc2_at_unload
#define facc_thread_scratch facc2_thread_scratch

/* With a null block, gives `bytes` bytes aligned to 64, or NULL. Otherwise takes back that block of
   `bytes` bytes, which is always the newest. What a plan keeps is never given back. */
typedef struct {
    void *(*resize)(void *context, void *block, size_t bytes);
    void *context;
} facc_allocator;

FACC_INLINE void *facc_take(const facc_allocator *memory, size_t bytes) { return memory->resize(memory->context, NULL, bytes); }

/* An unscaled complex DFT of one size and precision, on interleaved data in natural order.
   It lives for ever and may run on many threads at once. `run` neither allocates nor locks. */
typedef struct {
    void (*run)(const void *state, int sign, const void *input, void *output, void *scratch);
    const void *state;
    size_t scratch_bytes; /* the scratch is aligned to 64 bytes */
    size_t alignment;     /* of input and output: a power of two, 64 at most */
    int in_place;         /* whether input may equal output; otherwise the input is left alone */
} facc_kernel;

/* How planning ends. It is busy if it would have to wait, and a later call may then succeed. */
typedef enum { FACC_BUSY = -1, FACC_DECLINED, FACC_PLANNED } facc_outcome;

/* What a back end provides. `memory` is null if the size is only being prepared, before `main`.
   The symbol is hidden, so that a shared library never gets the back end of another. */
#ifdef __ELF__
__attribute__((visibility("hidden")))
#endif
facc_outcome facc_backend_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel, const facc_allocator *memory);
/* The same, in plain C, for sizes whose prime factors are small. */
facc_outcome facc_portable_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel, const facc_allocator *memory);

/* Has a back end's memory freed if the shared library that holds the runtime is unloaded. */
void facc_at_unload(void (*release)(void));

typedef struct {
    facc_kernel kernel;
    const unsigned *reversed; /* the bit reversal, in a plan for FACC_REVERSING */
    const void *untangling;   /* n factors, in a plan for real data; or the table of FACC_TURNS */
    const facc_quick *quick;  /* set if the kernel is FACC's own */
    size_t scratch_bytes;     /* all that a call needs */
} facc_plan;

/* Added to a scalar like FACC_REAL, asks for a plan without FACC's own kernels. */
enum { FACC_NOT_NATIVE = 16 };

/* The same for a plan that has only the factors of the DFT's relatives. */
enum { FACC_TURNS = FACC_REAL | FACC_REVERSING };

/* Plans a size for a library: on FACC's own kernels, on the back end, or as a convolution on that. */
facc_outcome facc_plan_init(facc_plan *plan, const facc_library *library, size_t n, unsigned kind, const facc_allocator *memory);

/* The library's plan, which is made at its first use, or NULL. Never waits, and leaves errno alone. */
const facc_plan *facc_plan_for(const facc_library *library, size_t n, unsigned kind);

#ifndef FACC_BARE
/* The same, under a name that the verifier does not replace. */
const facc_plan *facc_cached_plan(const facc_library *library, size_t n, unsigned kind);
#endif

/* Makes every library's plans for n points, and scratch for them. Returns 0 if it could not. */
int facc_warm_up(size_t n);

#ifndef FACC_BARE
/* In real-time mode, a call that would have to plan, check or map anything runs its original. */
void facc_set_real_time(int is_on);

/* Between these two, the calling thread may do all that in any mode. The second leaves enough scratch for other
   threads to repeat its calls, and returns 0 if it could not. */
void facc_begin_rehearsal(void);
int facc_end_rehearsal(void);
#endif

#ifdef FACC_BARE
/* The one scratch, or NULL. Its first 64 bytes start as zeros, and it does not move while the first of them is set. */
void *facc_thread_scratch(size_t bytes);
#endif

#endif
