/* Memory straight from the system's pages. Nothing here takes a lock, calls malloc or changes errno. */
#ifndef FACC_MEMORY_H
#define FACC_MEMORY_H

#include "../internal.h"

#define facc_setbacks facc2_setbacks
#define facc_map facc2_map
#define facc_unmap facc2_unmap
#define facc_draft_resize facc2_draft_resize
#define facc_draft_keep facc2_draft_keep
#define facc_draft_discard facc2_draft_discard
#define facc_drop_scratch facc2_drop_scratch

/* How often memory or a planner could not be had. A failure during which this changed may not happen again. */
extern atomic_uint facc_setbacks;

/* Zeroed pages, or NULL. */
void *facc_map(size_t bytes);
void facc_unmap(void *pages, size_t bytes);

/* Memory that one thread gathers, and then keeps or discards as a whole. It starts as zeros. */
typedef struct {
    struct facc_chunk *newest;
    char *next, *end;
    int ran_out;
} facc_draft;

/* The function of a `facc_allocator` whose context is a draft. */
void *facc_draft_resize(void *draft, void *block, size_t bytes);
void facc_draft_keep(facc_draft *draft);
void facc_draft_discard(facc_draft *draft);

/* Unmaps all scratch, when the runtime is unloaded. */
void facc_drop_scratch(void);

#endif
