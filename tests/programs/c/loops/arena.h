/* The memory of one call, among pages that cannot be read. */
#ifndef ARENA_H
#define ARENA_H

#include "calls.h"

enum { LARGEST_ARRAY = 1 << 22 }; /* in bytes */

/* Makes all memory unreadable again. */
void arena_clear(void);

/* An array that ends or starts at an unreadable page, or lies between the two. */
char *arena_place(enum kind kind, size_t bytes, long count, int is_shared);

/* An array that overlaps or touches an earlier one of its kind, or NULL if there is none. */
char *arena_overlap(enum kind kind, size_t bytes, long count);

/* Remembers all that can be read. */
void arena_save(void);

/* Whether any of it is no longer as it was saved. Two NaNs count as equal.
   With a tolerance, floats may differ by that much times 1 plus their magnitude. */
int arena_differs(double tolerance, char *message, size_t room);

/* Writes the numbers that new memory starts with. */
void fill(enum kind kind, char *memory, size_t bytes);

#endif
