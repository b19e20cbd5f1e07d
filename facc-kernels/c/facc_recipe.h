/* How a transform is computed. `src/abi.rs` has the same types. */
#ifndef FACC_RECIPE_H
#define FACC_RECIPE_H

#include <stddef.h>

#ifndef facc_estimate
#define facc_estimate facc2_estimate
#define facc_lay_out facc2_lay_out
#endif

typedef enum { FACC_PLAIN, FACC_SSE2, FACC_AVX2, FACC_AVX512, FACC_NEON, FACC_SIMD128, FACC_ISAS } facc_isa;
typedef enum { FACC_WHOLE, FACC_PASSES, FACC_DENSE, FACC_RADER, FACC_BLUESTEIN } facc_method;
typedef enum { FACC_ROLE_FIRST, FACC_ROLE_MIDDLE, FACC_ROLE_LAST, FACC_ROLE_WHOLE } facc_role;

enum { FACC_MOST_PASSES = 23 };

typedef struct {
    unsigned length; /* of Bluestein's convolution */
    unsigned char method, isa;
    unsigned char block;  /* passes that join parts of 2^block bytes or more go depth first */
    unsigned char padded; /* whether a cache line is left between those parts */
    unsigned char tile;   /* the first pass writes 2^tile neighbours before it moves on */
    unsigned char count, radix[FACC_MOST_PASSES];
} facc_recipe;

/* Nanoseconds for each point, when a butterfly's inputs are less than FACC_FAR bytes apart, and otherwise. */
typedef struct { unsigned char role, radix; float near, far; } facc_cost;

/* The others are the sizes from which an array is taken to lie beyond the inner caches, and from which twiddles are. */
enum { FACC_FAR = 4096, FACC_BEYOND = 1 << 21, FACC_MANY_TWIDDLES = 1 << 18 };

/* The cheapest whole kernel or passes for n points on vectors of `lanes` numbers of `width` bytes. Sets all
   of the recipe but `isa`. Returns nanoseconds, or zero if the codelets cannot make up n. If `reverses`, the passes
   must be able to write bit-reversed order. */
float facc_estimate(size_t n, size_t width, size_t lanes, int reverses, const facc_cost *costs, size_t count, facc_recipe *recipe);

/* Scratch holds blocks: a vector of real parts, then one of imaginary parts. The outputs of a butterfly of the first
   pass have blocks to themselves. If they do not fill them, the last vector or half of one repeats some outputs. */
static inline size_t facc_blocks(size_t radix, size_t lanes) { return (radix + lanes - 1) / lanes; }

typedef struct {
    size_t count;  /* how often the loop runs */
    size_t groups; /* of a middle pass: how many transforms follow each other */
    size_t stride; /* between the inputs of a butterfly in scratch, in real numbers */
    size_t gap;    /* the same in the caller's array, in points */
    /* Of a last pass to pairs, in real numbers: from a block's first half to its second, to the next block, and to the one after. */
    size_t half, step, steps;
    /* Of a first pass: for each packed vector, its first column and the place in scratch of each column.
       Of any other: twiddles, as blocks in the order of use. */
    const void *table;
    const unsigned *reversed;
    /* Of a middle pass whose radix has no codelet of its own. */
    size_t radix;
    const void *roots;
    /* The twiddles for a specialised kernel that writes split arrays, whose vectors have their numbers in natural order. */
    const void *natural_table;
    size_t fetches; /* whether the twiddles are so many that the codelet is to ask for them ahead */
} facc_pass;

/* Sets all but the tables of a recipe's passes. Returns the last pass whose parts have no gaps between them. */
unsigned facc_lay_out(const facc_recipe *recipe, size_t width, size_t lanes, facc_pass *passes);

#endif
