/* Moves the records of a batch into lanes, runs a kernel on them, and moves the results out. */
#ifndef FACC_ROWS_H
#define FACC_ROWS_H

#include "facc_records.h"

typedef struct facc_layout facc_layout;

/* An array, by its cells in a row, of which one that it lacks is -1. Its elements have `bytes` each, or are `rows`. */
typedef struct {
    int cell, address, handle, bytes, is_floating;
    const facc_layout *rows;
} facc_slot;

/* The first `arrays` slots are arrays, and `cell` is their length. The others are single floats and doubles. */
struct facc_layout {
    int width, arrays, slot_count;
    const facc_slot *slots;
};

/* `even` is for records whose arrays are all equally long. */
typedef struct {
    const facc_layout *record, *result;
    FACC_BODY((*even));
    FACC_BODY((*uneven));
} facc_lanes_kernel;

/* The work of moving one number into or out of a lane. */
enum { FACC_MOVE_WORK = 3 };

#define FACC_BY_SIZE(bytes, action) \
    switch (bytes) { \
    case 1: action(i8); break; \
    case 2: action(i16); break; \
    case 4: action(i32); break; \
    default: action(i64); \
    }

/* Eight numbers of 64 bits from each of eight arrays become eight lanes of eight vectors. */
FACC_HELPER void facc_transpose_square(i64 *vectors, const char *const *arrays, i64 start)
{
    typedef i64 eight __attribute__((vector_size(64), aligned(8)));
    eight rows[8], mixed[8];
    _Pragma("unroll") for (int row = 0; row < 8; row++)
        rows[row] = *(const eight *)((const i64 *)arrays[row] + start);

    _Pragma("unroll") for (int round = 0; round < 3; round++) {
        _Pragma("unroll") for (int row = 0; row < 4; row++) {
            mixed[2 * row] = __builtin_shufflevector(rows[row], rows[row + 4], 0, 8, 1, 9, 2, 10, 3, 11);
            mixed[2 * row + 1] = __builtin_shufflevector(rows[row], rows[row + 4], 4, 12, 5, 13, 6, 14, 7, 15);
        }
        memcpy(rows, mixed, sizeof rows);
    }
    _Pragma("unroll") for (int row = 0; row < 8; row++)
        *(eight *)(vectors + (start + row) * FACC_WIDTH) = rows[row];
}

FACC_HELPER void facc_transpose(char *vectors, const char *const *arrays, const i64 *lengths, i64 longest, int bytes)
{
    i64 start = 0, shortest = longest;
    for (int lane = 0; lane < FACC_WIDTH; lane++)
        shortest = facc_min_i64(shortest, lengths[lane]);
    for (; bytes == 8 && FACC_WIDTH >= 8 && start + 8 <= shortest; start += 8)
        for (int lane = 0; lane < FACC_WIDTH; lane += 8)
            facc_transpose_square((i64 *)vectors + lane, arrays + lane, start);

    /* The rest goes in pieces, so that the vectors stay in the cache from one lane to the next. */
    enum { PIECE = 64 };
    for (; start < longest; start += PIECE)
        for (int lane = 0; lane < FACC_WIDTH; lane++) {
            const i64 end = facc_min_i64(start + PIECE, lengths[lane]);
#define FACC_COPY_IN(type) \
    _Pragma("clang loop vectorize(disable) unroll_count(4)") \
    for (i64 at = start; at < end; at++) \
        ((type *)vectors)[at * FACC_WIDTH + lane] = ((const type *)arrays[lane])[at]
            FACC_BY_SIZE(bytes, FACC_COPY_IN)
        }
}

/* Copies a row for each lane to `cells`, and then the arrays that they refer to. A lane may have no row. Returns 0 if
   there is no room. */
static int facc_rows_in(const facc_layout *layout, const i64 *const *rows, vi64 *cells, const facc_batch *batch,
    facc_group *group)
{
    for (int lane = 0; lane < FACC_WIDTH; lane++)
        for (int cell = 0; cell < layout->width; cell++)
            ((i64 *)(cells + cell))[lane] = rows[lane] ? rows[lane][cell] : 0;
    group->native_work += layout->width * FACC_WIDTH * FACC_MOVE_WORK;

    for (const facc_slot *slot = layout->slots; slot < layout->slots + layout->arrays; slot++) {
        if (slot->address < 0)
            continue;

        const char *arrays[FACC_WIDTH];
        i64 lengths[FACC_WIDTH], longest = 0;
        for (int lane = 0; lane < FACC_WIDTH; lane++) {
            lengths[lane] = rows[lane] ? rows[lane][slot->cell] : 0;
            arrays[lane] = rows[lane] ? batch->input + rows[lane][slot->address] * slot->bytes : 0;
            longest = facc_max_i64(longest, lengths[lane]);
        }

        const int width = slot->rows ? slot->rows->width : 1;
        char *vectors = batch->own + group->top;
        const i32 address = facc_reserve(&group->top, group->own_bytes, longest * width, slot->bytes);
        if (!address)
            return 0;
        cells[slot->address] = facc_all_vi64(address);

        if (!slot->rows) {
            facc_transpose(vectors, arrays, lengths, longest, slot->bytes);
            group->native_work += longest * FACC_WIDTH * FACC_MOVE_WORK;
            continue;
        }
        for (i64 at = 0; at < longest; at++) {
            const i64 *inner[FACC_WIDTH];
            for (int lane = 0; lane < FACC_WIDTH; lane++)
                inner[lane] = at < lengths[lane] ? (const i64 *)arrays[lane] + at * width : 0;
            if (!facc_rows_in(slot->rows, inner, (vi64 *)vectors + at * width, batch, group))
                return 0;
        }
    }
    return 1;
}

enum { FACC_REMEMBERED_ARRAYS = 64 };

/* Copies one lane's result to the output. */
typedef struct {
    const facc_batch *batch;
    int lane;
    i64 end; /* the first byte of the output that is free */
    i64 moved;
    /* Where the result's arrays so far lie. */
    i64 array_count, highest, starts[FACC_REMEMBERED_ARRAYS];
} facc_writer;

/* An array that occurs twice in a result would become two. Those of a long list are told apart by rising addresses. */
FACC_HELPER int facc_is_new_array(facc_writer *writer, i64 start)
{
    if (start <= writer->highest) {
        if (writer->array_count > FACC_REMEMBERED_ARRAYS)
            return 0;
        for (i64 earlier = 0; earlier < writer->array_count; earlier++)
            if (writer->starts[earlier] == start)
                return 0;
    }

    if (writer->array_count < FACC_REMEMBERED_ARRAYS)
        writer->starts[writer->array_count] = start;
    writer->array_count++;
    writer->highest = facc_max_i64(writer->highest, start);
    return 1;
}

/* Java leaves the bits of a NaN open, so only the JVM knows its own. */
FACC_HELPER int facc_has_nan(const char *numbers, i64 count, int bytes)
{
    int found = 0;
    if (bytes == 4)
        for (i64 at = 0; at < count; at++)
            found |= ((const f32 *)numbers)[at] != ((const f32 *)numbers)[at];
    else
        for (i64 at = 0; at < count; at++)
            found |= ((const f64 *)numbers)[at] != ((const f64 *)numbers)[at];
    return found;
}

/* Returns 0 if the record must run on the JVM after all. */
static int facc_row_out(const facc_layout *layout, const vi64 *cells, i64 *row, facc_writer *writer)
{
    const facc_batch *batch = writer->batch;
    const int lane = writer->lane;
    for (int cell = 0; cell < layout->width; cell++)
        row[cell] = ((const i64 *)(cells + cell))[lane];
    writer->moved += layout->width;

    for (const facc_slot *slot = layout->slots + layout->arrays; slot < layout->slots + layout->slot_count; slot++)
        if (slot->bytes == 4 ? isnan(facc_f32_of_bits((i32)row[slot->cell])) : isnan(facc_f64_of_bits(row[slot->cell])))
            return 0;

    for (const facc_slot *slot = layout->slots; slot < layout->slots + layout->arrays; slot++) {
        /* An array of the JVM's own is not copied, and null has no address. */
        if ((slot->handle >= 0 && row[slot->handle]) || !row[slot->address])
            continue;

        const i64 length = row[slot->cell], width = slot->rows ? slot->rows->width : 1;
        const i64 start = row[slot->address] * slot->bytes * FACC_WIDTH, size = (length * width * slot->bytes + 7) / 8 * 8;
        if (size > batch->output_bytes - writer->end || !facc_is_new_array(writer, start))
            return 0;
        const char *vectors = batch->own + start;
        char *array = batch->output + writer->end;
        row[slot->address] = writer->end / slot->bytes;
        writer->end += size;

        if (slot->rows) {
            for (i64 at = 0; at < length; at++)
                if (!facc_row_out(slot->rows, (const vi64 *)vectors + at * width, (i64 *)array + at * width, writer))
                    return 0;
            continue;
        }
#define FACC_COPY_OUT(type) \
    _Pragma("clang loop vectorize(disable) unroll_count(4)") \
    for (i64 at = 0; at < length; at++) \
        ((type *)array)[at] = ((const type *)vectors)[at * FACC_WIDTH + lane]
        FACC_BY_SIZE(slot->bytes, FACC_COPY_OUT)
        writer->moved += length;
        if (slot->is_floating && facc_has_nan(array, length, slot->bytes))
            return 0;
    }
    return 1;
}

FACC_HELPER int facc_result_out(const facc_layout *layout, const vi64 *cells, i64 *row, facc_writer *writer)
{
    /* The most common result is one integer. */
    if (layout->width == 1 && !layout->slot_count) {
        *row = ((const i64 *)cells)[writer->lane];
        return 1;
    }
    writer->array_count = writer->highest = 0;
    return facc_row_out(layout, cells, row, writer);
}

static int facc_has_even_lengths(const facc_layout *layout, const i64 *const *rows)
{
    for (const facc_slot *slot = layout->slots; slot < layout->slots + layout->arrays; slot++)
        for (int lane = 1; lane < FACC_WIDTH; lane++)
            if (rows[lane][slot->cell] != rows[0][slot->cell])
                return 0;
    return 1;
}

/* The records' own memory starts with the record's row, and then the result's. */
__attribute__((noinline, unused)) static void facc_run_batch(const facc_lanes_kernel *kernel, facc_batch *batch)
{
    const facc_layout *record = kernel->record, *result = kernel->result;
    vi64 *cells = (vi64 *)batch->own;
    i64 *header = (i64 *)batch->output, *results = header + FACC_HEADER_CELLS;
    facc_group group = {.own_bytes = batch->own_bytes};
    facc_writer writer = {.batch = batch, .end = (FACC_HEADER_CELLS + batch->records * (result->width + 1)) * 8};

    header[2] = 0;
    for (i64 first = 0; first < batch->records; first += FACC_WIDTH) {
        /* Lanes beyond the last record repeat it. */
        group.records = facc_min_i64(FACC_WIDTH, batch->records - first);
        group.top = (record->width + result->width) * sizeof(vi64);
        const i64 *rows[FACC_WIDTH];
        for (int lane = 0; lane < FACC_WIDTH; lane++)
            rows[lane] = (const i64 *)batch->input + (first + facc_min_i64(lane, group.records - 1)) * record->width;

        unsigned finished = 0;
        if (facc_rows_in(record, rows, cells, batch, &group))
            finished = (facc_has_even_lengths(record, rows) ? kernel->even : kernel->uneven)(batch->shared, batch->own, &group);

        for (writer.lane = 0; writer.lane < group.records; writer.lane++) {
            i64 *row = results + (first + writer.lane) * (result->width + 1);
            const int has_result = (finished >> writer.lane & 1) && facc_result_out(result, cells + record->width, row, &writer);
            row[result->width] = has_result;
            header[2] += has_result;
        }
    }
    header[0] = group.jvm_work;
    header[1] = group.native_work + writer.moved * FACC_MOVE_WORK;
}

#endif
