/* What the call of a shape uses to make its arguments. A trial's seed decides every answer. */
#ifndef CALLS_H
#define CALLS_H

#include <stddef.h>
#include <stdint.h>

/* What memory holds. OTHER starts as zeros, and is for structs and pointers. */
enum kind { OTHER, FLOAT, DOUBLE, BITS8, BITS16, BITS32, BITS64 };

#define KIND(type) \
    _Generic((type *)0, float *: FLOAT, double *: DOUBLE, int8_t *: BITS8, uint8_t *: BITS8, int16_t *: BITS16, \
             uint16_t *: BITS16, int32_t *: BITS32, uint32_t *: BITS32, int64_t *: BITS64, default: OTHER)

long between(long low, long high);
int percent(int chance);

/* Usually from 1 to `most`. It may be zero, and for a signed type it may be negative. */
long some_size(long most, int is_signed);
#define SIZE(type, most) ((type)some_size(most, (type)-1 < 1))

/* Usually the width or a little more. It may be less, and for a signed type it may be negative. */
long some_pitch(long width, int is_signed);
#define PITCH(type, width) ((type)some_pitch(width, (type)-1 < 1))

/* A factor, such as 0, 1, -0.0, infinity or a fraction. */
double some_factor(void);

/* Elements `first` up to `end` exist. A shared array may overlap another of its kind. */
void *some_array(enum kind kind, size_t bytes, long first, long end, int is_shared);
#define SPAN(type, first, end) ((type *)some_array(KIND(type), sizeof(type), first, end, 1))
#define ARRAY(type, count) SPAN(type, 0, (long)(count))
#define PRIVATE(type, count) ((type *)some_array(KIND(type), sizeof(type), 0, (long)(count), 0))

void *some_matrix(enum kind kind, size_t bytes, long rows, long width, long pitch);
#define MATRIX(type, rows, width, pitch) ((type *)some_matrix(KIND(type), sizeof(type), rows, width, pitch))

/* A table of pointers to rows. They may be out of order, repeat, or overlap. */
void *some_rows(enum kind kind, size_t bytes, long rows, long width);
#define ROWS(type, rows, width) ((type **)some_rows(KIND(type), sizeof(type), rows, width))

/* Puts a returned value where it is compared. */
#define KEEP(value) (*PRIVATE(__typeof__(value), 1) = (value))

#endif
