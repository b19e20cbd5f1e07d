/* What tables.c and patterns.c share. */
#ifndef FACC_TABLES_H
#define FACC_TABLES_H

#include "../internal.h"

#define facc_matches facc2_matches
#define facc_fits_sketch facc2_fits_sketch

/* A state that was met at run time. `own` has its spans and their copies. */
typedef struct facc_learnt {
    facc_state state;
    facc_states own;
    struct facc_learnt *next;
} facc_learnt;

/* Whether the tables are in this state. Fills in the pointers that it follows. */
int facc_matches(const facc_states *known, const facc_state *state, const void **pointers);

#ifndef FACC_BARE
int facc_fits_sketch(const facc_sketch *sketch, const void *data, size_t bytes);
#endif

#endif
