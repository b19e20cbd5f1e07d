/* FACC's own kernels. They call nothing in the C library but memcpy and memset, and take memory only
   from the allocator that they are given. `facc_recipe.h` comes with the generated code. */
#ifndef FACC_NATIVE_H
#define FACC_NATIVE_H

#include "facc_backend.h"
#include "facc_recipe.h"

#define facc_native_has facc2_native_has
#define facc_set_widest_vectors facc2_set_widest_vectors
#define facc_native_estimate facc2_native_estimate
#define facc_native_plan facc2_native_plan
#define facc_native_scratch facc2_native_scratch
#define facc_native_run facc2_native_run
#define facc_native_pass facc2_native_pass
#define facc_arena_resize facc2_arena_resize

/* The context of an allocator that serves the memory from `next` to `end`. */
typedef struct { char *next, *end; } facc_arena;
void *facc_arena_resize(void *arena, void *block, size_t bytes);

typedef struct facc_native facc_native;

/* Whether this build and this machine have an instruction set. */
int facc_native_has(facc_isa isa);

/* Plans that are made from now on use vectors of up to so many bits, whatever their size. 128 bits are always allowed. */
void facc_set_widest_vectors(unsigned bits);

/* The default recipe, which depends only on the size and on the kind of processor. Returns its
   estimated nanoseconds, or zero if n is zero or too large. */
float facc_native_estimate(size_t n, facc_scalar scalar, facc_recipe *recipe);

/* NULL if memory runs out, or if the recipe, whatever its bytes, does not make n points on this machine. */
const facc_native *facc_native_plan(size_t n, facc_scalar scalar, const facc_recipe *recipe, const facc_allocator *memory);

/* The bytes of scratch, aligned to 64, that a run needs. */
size_t facc_native_scratch(const facc_native *plan);

/* An unscaled DFT of interleaved numbers in natural order. The arrays are the same or apart. */
void facc_native_run(const facc_native *plan, int sign, const void *input, void *output, void *scratch);

/* Runs only pass number `index` of a plan of passes, over all n points, so that it can be timed. */
void facc_native_pass(const facc_native *plan, unsigned index, const void *input, void *output, void *scratch);

#endif
