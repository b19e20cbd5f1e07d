/* Roots of unity, for tables. Every back end has them. */
#ifndef FACC_ROOTS_H
#define FACC_ROOTS_H

#include <float.h>
#include <stdint.h>

#include "facc.h"

#define facc_root_of_unity facc2_root_of_unity
#define facc_roots_from facc2_roots_from
#define facc_next_roots facc2_next_roots
#define facc_put_roots facc2_put_roots

/* Tables are computed in the widest type that the hardware has. */
#if LDBL_MANT_DIG == 64
typedef long double facc_wide;
#else
typedef double facc_wide;
#endif
typedef struct { facc_wide re, im; } facc_number;

/* exp(-2 pi i k / n) */
facc_number facc_root_of_unity(uint64_t k, uint64_t n);

/* The roots for k = first, first + step, and so on, for a table of some precision. It is far quicker than one by one. */
typedef struct {
    uint64_t next, step, n;
    facc_number turn;
    facc_scalar scalar;
} facc_roots;
typedef struct { double re, im; } facc_pair;
enum { FACC_ROOTS_AT_ONCE = 32 };

facc_roots facc_roots_from(uint64_t first, uint64_t step, uint64_t n, facc_scalar scalar);

/* Gives the next roots, of which there may be FACC_ROOTS_AT_ONCE. */
void facc_next_roots(facc_roots *roots, facc_pair *to, size_t count);

/* Writes any number of them as pairs. */
void facc_put_roots(void *table, size_t count, facc_roots roots, facc_scalar scalar);

FACC_INLINE void facc_put(void *table, size_t index, facc_scalar scalar, facc_wide value)
{
    if (scalar == FACC_F32)
        ((float *)table)[index] = (float)value;
    else
        ((double *)table)[index] = (double)value;
}

/* The imaginary part goes `apart` numbers after the real one. */
FACC_INLINE void facc_put_pair(void *table, size_t index, size_t apart, facc_scalar scalar, facc_pair pair)
{
    if (scalar == FACC_F32)
        ((float *)table)[index] = (float)pair.re, ((float *)table)[index + apart] = (float)pair.im;
    else
        ((double *)table)[index] = pair.re, ((double *)table)[index + apart] = pair.im;
}

#endif
