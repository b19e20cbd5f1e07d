/* What the files of the first-call check share. `trial.c` has its private memory, and `rounds.c` its signals and verdict. */
#ifndef FACC_TRIAL_H
#define FACC_TRIAL_H

#include "fence.h"

#define facc_trial_take facc2_trial_take
#define facc_trial_buffer_at facc2_trial_buffer_at
#define facc_trial_fill facc2_trial_fill
#define facc_trial_rows_are_intact facc2_trial_rows_are_intact
#define facc_trial_is_intact facc2_trial_is_intact

/* An array, or the copy of a struct: `bytes` at `data`, between margins that make up the rest of the fence's block. */
typedef struct {
    facc_fence fence;
    unsigned char *data;
    size_t bytes;
    int scratch;
    unsigned char **table; /* of an array of rows */
    size_t rows;
    unsigned char *watched; /* of a copy: what it held before the call */
    int holds_samples;
} facc_buffer;

enum { FACC_MOST_BUFFERS = 16 };

struct facc_trial {
    facc_draft memory;
    int has_spare_memory;
    facc_buffer buffers[FACC_MOST_BUFFERS];
    int count, saved_errno;
    int lacks_means;   /* there was no memory or no plan, so nothing is known of the original */
    unsigned setbacks; /* `facc_setbacks` at the start */
    uint64_t random;

    /* The numbers of the input and those of the output, without gaps, as shares of the level. In place they are one array. */
    char *signal, *wanted;
    facc_scalar scalar;
    facc_library *library;

    /* Of the current round. */
    facc_filling filling;
    double level;
};

/* Memory that lasts until the trial ends, or NULL. */
void *facc_trial_take(facc_trial *trial, size_t bytes);

/* The buffer whose data has this address, or NULL. */
facc_buffer *facc_trial_buffer_at(facc_trial *trial, const void *at);

/* Puts the round's fill everywhere but in the copies of structs. The places of samples must be marked as used first. */
void facc_trial_fill(facc_trial *trial);

/* Whether the tables of pointers to rows are unchanged. */
int facc_trial_rows_are_intact(const facc_trial *trial);

/* Whether all is as `facc_trial_fill` and `facc_trial_watch` left it, but for scratch. */
int facc_trial_is_intact(const facc_trial *trial);

#endif
