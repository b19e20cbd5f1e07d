/* The memory that an original works on in a first-call check. Wherever no sample lies it holds a known *fill*.

   A large block is filled only in the pages that hold samples or lie near its ends, so that its cost does not grow with
   a stride. The other pages are never touched, and the system tells afterwards whether the original touched one. */
#ifndef FACC_FENCE_H
#define FACC_FENCE_H

#include "../host/memory.h"

#define facc_fence_off facc2_fence_off
#define facc_fence_use facc2_fence_use
#define facc_fence_fill facc2_fence_fill
#define facc_fence_stands facc2_fence_stands
#define facc_fence_is_untouched facc2_fence_is_untouched
#define facc_fill facc2_fill
#define facc_is_filled facc2_is_filled

/* NaN gives away any read. Numbers are about 12 as a float and two million as a double, and differ from place to place,
   which gives away any write, even of a neighbour's value. */
typedef enum { FACC_FILL_NUMBERS, FACC_FILL_NAN } facc_filling;

void facc_fill(unsigned char *start, size_t bytes, facc_filling filling);
int facc_is_filled(const unsigned char *start, size_t bytes, facc_filling filling);

typedef struct {
    unsigned char *block;
    size_t bytes;

    /* Of a large block. Each list has a byte for each page, and is null if the whole block is filled. */
    unsigned char *first_page;
    size_t pages, page_bytes;
    unsigned char *is_used, *is_present;
} facc_fence;

/* Makes a block. Returns 0 if memory runs out. */
int facc_fence_off(facc_fence *fence, size_t bytes, facc_draft *memory);

/* Says that the original may touch these bytes, so that their pages are to be filled. */
void facc_fence_use(facc_fence *fence, const unsigned char *start, size_t bytes);

/* Each of these takes the bytes from `start` to `end`, but for the pages that are not used. */
void facc_fence_fill(const facc_fence *fence, unsigned char *start, unsigned char *end, facc_filling filling);
int facc_fence_stands(const facc_fence *fence, unsigned char *start, unsigned char *end, facc_filling filling);

/* Whether nothing has read or written the pages that are not used. */
int facc_fence_is_untouched(const facc_fence *fence);

#endif
