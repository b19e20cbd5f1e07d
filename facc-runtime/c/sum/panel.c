/* Scratch for one tile's columns of a large product, which then stay in the cache for all of its rows. */
#include "../internal.h"

#ifdef FACC_GNU
#include "facc_sums.h"

/* A larger panel would not stay in the second-level cache. */
enum { MOST_BYTES = 1 << 20 };

char *facc_claim_panel(facc_long bytes) { return bytes <= MOST_BYTES ? facc_claim(64 + (size_t)bytes) : NULL; }

void facc_release_panel(char *panel) { facc_unclaim(panel, 0); }

#endif
