/* The first-call check: the original runs on private memory, and is compared with the back end. This is that memory. */
#include <errno.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "trial.h"

enum { LARGEST_BUFFER = 256 << 20, WIDEST_MARGIN = 16 << 20, ROW_GAP = 64 };

/* This much of each margin is always filled, since an original may harmlessly read a little beyond its array. */
enum { NEAR_MARGIN = 8 << 10 };

/* One trial at a time starts in this memory, which saves a small one from asking the system for pages. */
enum { SPARE_BYTES = 2 << 20 };
static char *spare;
static atomic_flag spare_is_taken = ATOMIC_FLAG_INIT;

static int borrow_spare(facc_draft *memory)
{
    if (atomic_flag_test_and_set(&spare_is_taken))
        return 0;
    if (!spare)
        spare = facc_keep(SPARE_BYTES);
    if (spare)
        memory->next = spare, memory->end = spare + SPARE_BYTES;
    return 1;
}

static void give_back(facc_draft memory, int has_spare)
{
    facc_draft_discard(&memory);
    if (has_spare)
        atomic_flag_clear(&spare_is_taken);
}

facc_trial *facc_trial_begin(void)
{
    if (FACC_STANDS_ASIDE || !facc_enabled() || !facc_may_prepare())
        return NULL;

    facc_draft memory = {0};
    const int has_spare = borrow_spare(&memory);
    facc_trial *trial = facc_draft_resize(&memory, NULL, sizeof *trial);
    if (!trial) {
        give_back(memory, has_spare);
        return NULL;
    }

    *trial = (facc_trial){.memory = memory, .has_spare_memory = has_spare, .saved_errno = errno, .random = 1};
    trial->setbacks = atomic_load(&facc_setbacks);
    return trial;
}

int facc_trial_end(facc_trial *trial, facc_verdicts *verdicts, const facc_shape *shape, int passed)
{
    const int verdict = passed ? FACC_PASSED : FACC_REFUSED;
    const int may_go_better = trial->lacks_means && trial->setbacks != atomic_load(&facc_setbacks);
    if (verdicts && !may_go_better)
        facc_record_verdict(verdicts, shape, verdict);

    errno = trial->saved_errno;
    give_back(trial->memory, trial->has_spare_memory);
    return verdict;
}

void facc_trial_abandon(facc_trial **trial)
{
    if (*trial)
        facc_held--, facc_trial_end(*trial, NULL, NULL, 0);
}

void *facc_trial_take(facc_trial *trial, size_t bytes)
{
    void *block = facc_draft_resize(&trial->memory, NULL, bytes);
    trial->lacks_means |= !block;
    return block;
}

/* An original that rounds the size up, or steps back from the start, stays inside a block with this margin. */
static size_t margin_for(size_t bytes) { return facc_round_up(bytes < WIDEST_MARGIN ? bytes : WIDEST_MARGIN) + 256; }

static facc_buffer *add_buffer(facc_trial *trial, size_t bytes, size_t margin, int scratch)
{
    facc_fence fence;
    const int fits = trial->count < FACC_MOST_BUFFERS && bytes <= LARGEST_BUFFER;
    if (!fits || !facc_fence_off(&fence, facc_round_up(bytes) + 4 * margin, &trial->memory)) {
        trial->lacks_means = 1;
        return NULL;
    }

    unsigned char *const data = fence.block + margin;
    const size_t near = margin < NEAR_MARGIN ? margin : NEAR_MARGIN;
    facc_fence_use(&fence, data - near, near);
    facc_fence_use(&fence, data + bytes, near);

    facc_buffer *added = &trial->buffers[trial->count++];
    *added = (facc_buffer){.fence = fence, .data = data, .bytes = bytes, .scratch = scratch};
    return added;
}

void *facc_trial_buffer(facc_trial *trial, size_t bytes, int scratch)
{
    const facc_buffer *added = add_buffer(trial, bytes, margin_for(bytes), scratch);
    return added ? (void *)added->data : trial;
}

void *facc_trial_work(facc_trial *trial, size_t bytes, size_t beside)
{
    const facc_buffer *added = add_buffer(trial, bytes, margin_for(facc_max(bytes, beside)), 1);
    return added ? (void *)added->data : trial;
}

/* Backwards, with gaps, so that an original which takes the rows to follow each other is found out. */
static unsigned char *row_of(const facc_buffer *b, size_t row) { return b->data + (b->rows - 1 - row) * (b->bytes / b->rows); }

void *facc_trial_rows(facc_trial *trial, size_t rows, size_t bytes, int scratch)
{
    const size_t all = rows * (facc_round_up(bytes) + ROW_GAP);
    facc_buffer *b = add_buffer(trial, all, margin_for(all), scratch);
    if (!b || !(b->table = facc_trial_take(trial, 4 * rows * sizeof *b->table)))
        return trial;

    b->rows = rows;
    for (size_t row = 0; row < 4 * rows; row++)
        b->table[row] = row < rows ? row_of(b, row) : NULL;
    return b->table;
}

void *facc_trial_copy(facc_trial *trial, const void *record, size_t bytes)
{
    facc_buffer *b = add_buffer(trial, bytes, margin_for(bytes), 0);
    if (!b || !(b->watched = facc_trial_take(trial, bytes)))
        return NULL;
    return memcpy(b->data, record, bytes);
}

void *facc_trial_planes(facc_trial *trial, size_t planes, size_t height, size_t bytes, int scratch)
{
    void **rows = facc_trial_rows(trial, planes * height, bytes, scratch);
    void **table = (void *)rows == trial ? NULL : facc_trial_copy(trial, rows, planes * sizeof *table);
    if (!table)
        return trial;

    for (size_t plane = 0; plane < planes; plane++)
        table[plane] = rows + plane * height;
    facc_trial_watch(trial);
    return table;
}

facc_buffer *facc_trial_buffer_at(facc_trial *trial, const void *at)
{
    for (facc_buffer *b = trial->buffers; b < trial->buffers + trial->count; b++)
        if ((size_t)at - (size_t)b->data < b->bytes)
            return b;
    return NULL;
}

void facc_trial_spoil(void *member, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        ((unsigned char *)member)[i] ^= 0xFF;
}

void facc_trial_watch(facc_trial *trial)
{
    for (facc_buffer *b = trial->buffers; b < trial->buffers + trial->count; b++)
        if (b->watched)
            memcpy(b->watched, b->data, b->bytes);
}

void facc_trial_excuse(facc_trial *trial, const void *member, size_t bytes)
{
    const facc_buffer *b = facc_trial_buffer_at(trial, member);
    if (b && b->watched)
        memcpy(b->watched + ((const unsigned char *)member - b->data), member, bytes);
}

int facc_trial_adopt(void *to, void *block, size_t bytes)
{
    int fits = block != NULL;
#ifdef __GLIBC__
    fits = fits && malloc_usable_size(block) >= bytes;
#endif
    if (fits)
        memcpy(to, block, bytes);
    free(block);
    return fits;
}

static unsigned char *end_of_data(const facc_buffer *b) { return b->data + b->bytes; }
static unsigned char *end_of_block(const facc_buffer *b) { return b->fence.block + b->fence.bytes; }

void facc_trial_fill(facc_trial *trial)
{
    for (facc_buffer *b = trial->buffers; b < trial->buffers + trial->count; b++) {
        if (b->scratch || !b->holds_samples)
            facc_fence_use(&b->fence, b->data, b->bytes);
        facc_fence_fill(&b->fence, b->fence.block, b->watched ? b->data : end_of_data(b), trial->filling);
        facc_fence_fill(&b->fence, end_of_data(b), end_of_block(b), trial->filling);
    }
}

static int table_is_intact(const facc_buffer *b)
{
    for (size_t row = 0; row < 4 * b->rows; row++)
        if (b->table[row] != (row < b->rows ? row_of(b, row) : NULL))
            return 0;
    return 1;
}

static int data_is_intact(const facc_buffer *b, facc_filling filling)
{
    if (b->watched)
        return memcmp(b->data, b->watched, b->bytes) == 0;
    return b->scratch || facc_fence_stands(&b->fence, b->data, end_of_data(b), filling);
}

int facc_trial_rows_are_intact(const facc_trial *trial)
{
    for (const facc_buffer *b = trial->buffers; b < trial->buffers + trial->count; b++)
        if (!table_is_intact(b))
            return 0;
    return 1;
}

int facc_trial_is_intact(const facc_trial *trial)
{
    for (const facc_buffer *b = trial->buffers; b < trial->buffers + trial->count; b++) {
        const facc_fence *fence = &b->fence;
        if (!facc_fence_is_untouched(fence) || !data_is_intact(b, trial->filling))
            return 0;
        if (!facc_fence_stands(fence, fence->block, b->data, trial->filling))
            return 0;
        if (!facc_fence_stands(fence, end_of_data(b), end_of_block(b), trial->filling))
            return 0;
    }
    return 1;
}
