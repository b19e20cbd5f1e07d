/* Batches and grids on FACC's own kernels, with as little work for each line as can be. Without those kernels, each
   function here declines. */
#ifndef FACC_ACROSS_H
#define FACC_ACROSS_H

#include "../internal.h"

#define facc_rows_are_in_range facc2_rows_are_in_range
#define facc_run_all_rows facc2_run_all_rows
#define facc_columns_scratch facc2_columns_scratch
#define facc_run_columns facc2_run_columns

/* Columns of interleaved numbers in the working precision. Each pitch is in real numbers. The two sides are the same or apart. */
typedef struct {
    size_t length, width;
    int sign;
    facc_scalar scalar;
    const char *input;
    char *output;
    size_t input_pitch, output_pitch;
} facc_columns;

#ifdef FACC_NATIVE

/* Whether each of so many rows of `length` real numbers is certainly in range. 0 may also mean that it cannot tell. */
int facc_rows_are_in_range(const facc_plan *plan, const void *input, size_t rows, size_t length, size_t pitch, int range);

/* Transforms all rows of a complex job whose samples have been checked, or returns 0 with nothing written. */
int facc_run_all_rows(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work);

/* The bytes of scratch that `facc_run_columns` needs, with the plan for their length. */
size_t facc_columns_scratch(const facc_plan *plan);

/* Transforms as many columns as fill whole vectors, from the first on, with no scale. Returns how many that were. */
size_t facc_run_columns(const facc_columns *columns, const facc_plan *plan, char *work);

#else

#define facc2_rows_are_in_range(plan, input, rows, length, pitch, range) 0
#define facc2_run_all_rows(job, scalar, plan, work) 0
#define facc2_columns_scratch(plan) 0
#define facc2_run_columns(columns, plan, work) ((void)(columns), (size_t)0)

#endif
#endif
