/* What generated code and the runtime know of each other. */
#ifndef FACC_CODELET_H
#define FACC_CODELET_H

#include <stdint.h>

#include "facc.h"
#include "facc_recipe.h"

#define facc_units facc2_units
#define facc_introduce facc2_introduce

/* These versions of clang have a switch of its own for 512 bits, which `-march=native` turns off on a machine without them. */
#if defined __clang__ && __clang_major__ >= 18 && __clang_major__ <= 21
#define FACC_AVX512_FEATURES "avx512f,avx512dq,fma,evex512"
#else
#define FACC_AVX512_FEATURES "avx512f,avx512dq,fma"
#endif

/* `re` and `im` are the caller's side, and `gains` weigh its two parts. One that reads samples returns
   their peak, as the upper bits of a number. */
typedef uint32_t (*facc_codelet)(const facc_pass *pass, void *work, void *re, void *im, const void *gains);

/* The longest transform that a product with the matrix takes on, and the middle passes that share such a codelet. */
enum { FACC_MOST_DENSE = 128, FACC_LEAST_PRIME = 17, FACC_MOST_PRIME = 61 };

/* All that was generated for one type of vector. Each cost has its codelets, by layout, or its kernel. */
typedef struct {
    size_t lanes;
    const unsigned char *order; /* which of a block's numbers each lane holds */
    size_t count, wholes;       /* the whole kernels come last */
    const facc_cost *costs;
    const facc_codelet (*codelets)[FACC_LAYOUTS];
    const facc_fused *kernels;
    facc_codelet untangle[FACC_LAYOUTS], tangle[FACC_LAYOUTS], product;
    int (*dense)(size_t n, const void *table, const void *input, void *output, const facc_call *call);
} facc_unit;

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

/* A window with a margin, for numbers that are within 2^bits of the samples. */
FACC_INLINE facc_window facc_narrower(facc_window window, facc_scalar scalar, int bits)
{
    const int margin = window.least ? bits << (scalar == FACC_F32 ? 23 : 20) : 0;
    return (facc_window){window.least + margin, window.most - margin};
}

FACC_INLINE double facc_gain(const facc_call *call, facc_scalar scalar, int index)
{
    return scalar == FACC_F32 ? call->gains.f32[index] : call->gains.f64[index];
}

#endif
