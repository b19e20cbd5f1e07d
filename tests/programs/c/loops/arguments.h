/* Starts the random arguments of a call. */
#ifndef ARGUMENTS_H
#define ARGUMENTS_H

#include <stdint.h>

/* The same seed gives the same arguments, at the same addresses. Tame ones are small whole numbers in arrays that lie apart. */
void arguments_start(uint64_t seed, int is_tame);

/* The sizes, pitches, factors and overlaps that were drawn since then, in order. */
const char *arguments_drawn(void);

#endif
