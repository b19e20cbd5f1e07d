/* What generated code and the runtime know of each other. */
#ifndef FACC_CODELET_H
#define FACC_CODELET_H

#include <stdint.h>

#include "facc.h"
#include "facc_recipe.h"

#define facc_units facc2_units
#define facc_isas facc2_isas
#define facc_introduce facc2_introduce

/* These versions of clang have a switch of its own for 512 bits, which `-march=native` turns off on a machine without them. */
#if defined __clang__ && __clang_major__ >= 18 && __clang_major__ <= 21
#define FACC_AVX512_FEATURES "avx512f,avx512dq,fma,evex512"
#else
#define FACC_AVX512_FEATURES "avx512f,avx512dq,fma"
#endif

/* Starts the definition of a function. On WebAssembly, such a function could have the linker wrap every export. */
#if defined __wasm__
#define FACC_BEFORE_MAIN(name) __attribute__((unused)) static void name(void)
#elif defined FACC_GNU
#define FACC_BEFORE_MAIN(name) __attribute__((constructor)) static void name(void)
#else
#pragma section(".CRT$XCU", read)
#define FACC_BEFORE_MAIN(name) \
    static void name(void); \
    __declspec(allocate(".CRT$XCU")) void (*name##_pointer)(void) = name; \
    static void name(void)
#endif

#ifdef FACC_GNU
#define FACC_FETCH(address) __builtin_prefetch(address, 0, 2)
#else
#define FACC_FETCH(address) (void)(address)
#endif

/* `re` and `im` are the caller's side, and `gains` weigh its two parts. One that reads samples returns
   their peak or their energy, as the upper bits of a number. */
typedef uint32_t (*facc_codelet)(const facc_pass *pass, void *work, void *re, void *im, const void *gains);

/* The longest transform that a product with the matrix takes on, and the middle passes that share such a codelet. */
enum { FACC_MOST_DENSE = 128, FACC_LEAST_PRIME = 17, FACC_MOST_PRIME = 61 };

/* The codelets come in sets, and a program links only those that its adapters can reach. */
typedef enum {
    FACC_SET_POWERS,   /* for pairs, with radices that are powers of two; and the whole kernels */
    FACC_SET_OTHERS,   /* for pairs, with other radices; and what matrices and convolutions need */
    FACC_SET_SPLIT,    /* first and last passes for split arrays */
    FACC_SET_REVERSED, /* the same for bit-reversed order */
    FACC_SET_REAL,     /* the passes to and from a real spectrum */
    FACC_SET_LINES,    /* for batches and grids */
    FACC_SETS
} facc_set_name;

enum { FACC_MOST_ACROSS = 16 };

/* The codelets that have a line in each pair of lanes, by their length or radix. `src/codelets/lines.rs` describes them. */
typedef struct {
    facc_codelet rows[FACC_MOST_ACROSS + 1], inverse_rows[FACC_MOST_ACROSS + 1];
    facc_codelet columns[FACC_MOST_ACROSS + 1], twiddled_columns[FACC_MOST_ACROSS + 1];
    int (*scan)(const void *input, size_t rows, size_t length, size_t pitch, facc_window window);
} facc_across;

/* One set for one type of vector. What belongs to another set is null. */
typedef struct {
    const facc_codelet *passes; /* one for each of the unit's costs */
    const facc_fused *kernels;  /* one for each of its whole kernels */
    facc_codelet untangle[FACC_LAYOUTS], tangle[FACC_LAYOUTS], product;
    facc_codelet packed_untangle, packed_tangle, plain_untangle; /* the last has no gains */
    int (*dense)(size_t n, const void *table, const void *input, void *output, const facc_call *call);
    const facc_across *across;
} facc_set;

/* All that was generated for one type of vector. */
typedef struct {
    size_t lanes;
    const unsigned char *order; /* which of a block's numbers each lane holds */
    size_t count, wholes;       /* of the costs; those of the whole kernels come last */
    const facc_cost *costs;
    const facc_set *sets[FACC_SETS]; /* null for one that is not linked */
} facc_unit;

/* The instruction sets of this target, each as the bit with its number. */
extern const unsigned facc_isas;

/* By instruction set, and by `scalar == FACC_F64`. Null for those of other targets. */
extern const facc_unit *const facc_units[FACC_ISAS][2];

/* What a library asks for at one size: a tuned recipe, or a kernel for one form of call. A kernel of
   passes takes the recipe's `facc_pass` array as its state. */
typedef enum { FACC_TUNED, FACC_OTHER_BACK_END, FACC_SPECIALISED } facc_wish;
typedef struct facc_preference {
    facc_wish wish;
    unsigned n, scalar, form;
    facc_recipe recipe;
    facc_fused kernel;
} facc_preference;

/* Called before `main`, so that `facc_warm_up` knows the library. Its preferences hold for its own adapters alone. */
void facc_introduce(facc_library *library);

FACC_INLINE int facc_is_within(uint32_t peak, facc_window window) { return (int)peak >= window.least && (int)peak <= window.most; }

/* Whether the first passes of a unit return an energy, and not a peak. */
#define FACC_SUMS_SQUARES(vector_bytes) ((vector_bytes) == 32)

/* Whether what such a pass has returned is in the window. */
FACC_INLINE int facc_is_admitted(uint32_t measure, size_t vector_bytes, facc_window window)
{
    if (FACC_SUMS_SQUARES(vector_bytes))
        return (int)measure >= window.least_energy && (int)measure <= window.most_energy;
    return facc_is_within(measure, window);
}

/* A window with a margin, for numbers that are within 2^bits of the samples. */
FACC_INLINE facc_window facc_narrower(facc_window window, facc_scalar scalar, int bits)
{
    const int margin = window.least ? bits << (scalar == FACC_F32 ? 23 : 20) : 0;
    return (facc_window){window.least + margin, window.most - margin, window.least_energy + 2 * margin, window.most_energy - 2 * margin};
}

FACC_INLINE double facc_gain(const facc_call *call, facc_scalar scalar, int index)
{
    return scalar == FACC_F32 ? call->gains.f32[index] : call->gains.f64[index];
}

#endif
