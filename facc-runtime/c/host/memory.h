/* Memory straight from the system's pages. Nothing here takes a lock, calls malloc or changes errno. */
#ifndef FACC_MEMORY_H
#define FACC_MEMORY_H

#include "../internal.h"

#define facc_setbacks facc2_setbacks
#define facc_map facc2_map
#define facc_unmap facc2_unmap
#define facc_prefer_large_pages facc2_prefer_large_pages
#define facc_avoid_large_pages facc2_avoid_large_pages
#define facc_page_bytes facc2_page_bytes
#define facc_find_present facc2_find_present
#define facc_draft_resize facc2_draft_resize
#define facc_draft_keep facc2_draft_keep
#define facc_draft_discard facc2_draft_discard
#define facc_reserve_scratch facc2_reserve_scratch
#define facc_drop_scratch facc2_drop_scratch

/* How often memory or a planner could not be had. A failure during which this changed may not happen again. */
extern atomic_uint facc_setbacks;

/* Zeroed pages, or NULL. There are none in real-time mode. */
void *facc_map(size_t bytes);
void facc_unmap(void *pages, size_t bytes);

/* Advice for memory that will all be used, and for whole pages of which few will. */
void facc_prefer_large_pages(void *start, size_t bytes);
void facc_avoid_large_pages(void *pages, size_t bytes);

/* The size of a page, or zero if this system cannot tell which pages are present. */
size_t facc_page_bytes(void);

/* Sets a byte for each page: one if it has been read or written, or is there for another reason. Returns 0 if it failed. */
int facc_find_present(void *pages, size_t count, unsigned char *is_present);

/* Memory that one thread gathers, and then keeps or discards as a whole. It starts as zeros. */
typedef struct {
    struct facc_chunk *newest;
    char *next, *end;
    size_t bytes; /* that were given, and not taken back */
    int ran_out;
} facc_draft;

/* The function of a `facc_allocator` whose context is a draft. */
void *facc_draft_resize(void *draft, void *block, size_t bytes);
void facc_draft_keep(facc_draft *draft);
void facc_draft_discard(facc_draft *draft);

/* Leaves enough blocks of scratch for several calls at once that each need so many bytes. Returns 0 if it could not. */
int facc_reserve_scratch(size_t bytes);

/* Unmaps all scratch, when the runtime is unloaded. */
void facc_drop_scratch(void);

#endif
