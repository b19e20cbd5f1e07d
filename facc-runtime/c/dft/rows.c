/* Batches of transforms, and transforms in two dimensions. Every row is checked before any is written. */
#include <string.h>

#include "../internal.h"

/* How many columns are brought together at a time: a cache line's worth, or two. */
enum { BLOCK = 8 };

/* The memory of one lane of one row, or of two lanes that are interleaved. */
typedef struct { size_t start, end; int written; } stretch;

static int add_stretches(stretch *all, size_t *count, const facc_dft *job, int is_output)
{
    for (size_t row = 0; row < job->rows->count; row++) {
        const facc_array array = facc_row(job, is_output, row);
        const size_t width = facc_width(array.scalar), bytes = ((facc_lane_length(job, is_output) - 1) * array.step + 1) * width;
        const size_t lanes[2] = {(size_t)array.re, (size_t)array.im};
        for (int lane = 0; lane < 1 + (array.im != NULL); lane++) {
            if (lanes[lane] < 4096 || lanes[lane] % width)
                return 0;
            all[(*count)++] = (stretch){lanes[lane], lanes[lane] + bytes, is_output};
        }
        stretch *a = all + *count - 2, *b = a + 1;
        if (array.im && (a->start < b->start ? b->start - a->start : a->start - b->start) < array.step * width) {
            *a = (stretch){a->start < b->start ? a->start : b->start, a->end > b->end ? a->end : b->end, is_output};
            --*count;
        }
    }
    return 1;
}

/* Rows behind pointers must be apart, unless they are only read. */
static int pointed_rows_are_apart(const facc_dft *job, stretch *all)
{
    size_t count = 0, read_end = 0, written_end = 0;
    const int in_place = job->input.re == job->output.re || job->input.re == job->output.im;
    if (!add_stretches(all, &count, job, 1) || (!in_place && !add_stretches(all, &count, job, 0)))
        return 0;
    /* Shell's sort, since qsort may allocate. */
    for (size_t gap = count / 3 + 1;; gap = gap / 3 + 1) {
        for (size_t i = gap, j; i < count; i++) {
            stretch moved = all[i];
            for (j = i; j >= gap && all[j - gap].start > moved.start; j -= gap)
                all[j] = all[j - gap];
            all[j] = moved;
        }
        if (gap == 1)
            break;
    }
    for (size_t i = 0; i < count; i++) {
        size_t *end = all[i].written ? &written_end : &read_end;
        if (all[i].start < written_end || (all[i].written && all[i].start < read_end))
            return 0;
        *end = all[i].end > *end ? all[i].end : *end;
    }
    return 1;
}

/* Rows at a pitch must follow each other, or be interleaved. */
static int pitched_rows_are_apart(const facc_dft *job, int is_output)
{
    const size_t pitch = is_output ? job->rows->output.pitch : job->rows->input.pitch;
    const size_t step = is_output ? job->output.step : job->input.step;
    return job->rows->count == 1 || pitch >= facc_lane_length(job, is_output) * step || step >= job->rows->count * pitch;
}

FACC_INLINE facc_dft one_row(const facc_dft *job, size_t row)
{
    facc_dft line = *job;
    line.input = facc_row(job, 0, row), line.output = facc_row(job, 1, row), line.rows = NULL;
    return line;
}

static int all_in_range(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work)
{
    const facc_passes *passes = facc_passes_for(scalar);
    uint32_t highest = 0;
    for (size_t row = 0; row < job->rows->count; row++) {
        const facc_dft line = one_row(job, row);
        if (job->rows->across) {
            const facc_array *input = &line.input;
            uint32_t peak = facc_interleaved(input, scalar) ? passes->peak(input->re, job->n) : passes->gather(work, input, job->n);
            highest = peak > highest ? peak : highest;
        } else if (!facc_line(&line, scalar, plan, work, 1)) {
            return 0;
        }
    }
    return facc_in_range(highest, scalar, job->range);
}

/* Copies `width` columns from `first` on into lines of `room` bytes each, or back. */
FACC_INLINE void move_columns(const facc_dft *job, facc_scalar scalar, char *lines, size_t room, size_t first, size_t width, int back)
{
    for (size_t row = 0; row < job->rows->count; row++) {
        const facc_array array = facc_row(job, 1, row);
        char *line = lines + 2 * row * scalar, *pair = (char *)array.re + 2 * first * scalar;
        if (facc_interleaved(&array, scalar)) {
            for (size_t k = 0; k < width; k++, line += room, pair += 2 * scalar)
                memcpy(back ? pair : line, back ? line : pair, 2 * scalar);
            continue;
        }
        for (size_t at = first * array.step; at < (first + width) * array.step; at += array.step, line += room)
            if (back) {
                facc_store(array.re, at, array.scalar, facc_load(line, 0, scalar));
                facc_store(array.im, at, array.scalar, facc_load(line, 1, scalar));
            } else {
                facc_store(line, 0, scalar, facc_load(array.re, at, array.scalar));
                facc_store(line, 1, scalar, facc_load(array.im, at, array.scalar));
            }
    }
}

/* An odd number of cache lines, so that the lines of a block do not fall into one set of the cache. */
static size_t column_room(const facc_dft *job, facc_scalar scalar) { return facc_room(job->rows->count, scalar) | 64; }

FACC_INLINE void columns(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work, char *lines)
{
    const size_t room = column_room(job, scalar);
    for (size_t first = 0; first < job->n; first += BLOCK) {
        const size_t width = job->n - first < BLOCK ? job->n - first : BLOCK;
        move_columns(job, scalar, lines, room, first, width, 0);
        for (char *at = lines; at < lines + width * room; at += room) {
            const facc_array input = {at, at + scalar, 2, scalar, job->input.order};
            const facc_array output = {at, at + scalar, 2, scalar, job->output.order};
            const facc_dft line = {.n = job->rows->count, .sign = job->sign, .range = FACC_ANY_RANGE, .scale = 1, .input = input, .output = output};
            facc_complex_line(&line, scalar, plan, work, 0);
        }
        move_columns(job, scalar, lines, room, first, width, 1);
    }
}

static void transform_all(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, const facc_plan *down, char *work, char *lines)
{
    for (size_t row = 0; row < job->rows->count; row++) {
        facc_dft line = one_row(job, row);
        line.range = FACC_ANY_RANGE;
        facc_line(&line, scalar, plan, work, 0);
    }
    if (job->rows->across && job->rows->count > 1) {
        if (scalar == FACC_F32)
            columns(job, FACC_F32, down, work, lines);
        else
            columns(job, FACC_F64, down, work, lines);
    }
}

/* For an output that is narrower than the working precision. It would round the rows before the columns are
   transformed, so until then they stay in `grid`. */
static void transform_in_grid(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, const facc_plan *down, char *work, char *lines,
                              char *grid)
{
    facc_rows spacing = *job->rows;
    facc_dft staged = *job;
    spacing.output = (facc_pitch){2 * job->n, 0, 0};
    staged.rows = &spacing;
    staged.output = (facc_array){grid, grid + scalar, 2, scalar, job->output.order};
    transform_all(&staged, scalar, plan, down, work, lines);

    for (size_t row = 0; row < spacing.count; row++) {
        const facc_array output = facc_row(job, 1, row);
        facc_passes_for(scalar)->scatter(&output, facc_row(&staged, 1, row).re, job->n, 1);
    }
}

int facc_run_rows(const facc_dft *job, facc_scalar scalar, const facc_plan *plan)
{
    const facc_rows *rows = job->rows;
    const int across = rows->across && rows->count > 1, pointed = !rows->input.pitch || !rows->output.pitch;
    const facc_plan *down = across ? facc_plan_for(job->library, rows->count, scalar) : plan;
    if (!down || (rows->input.pitch && !pitched_rows_are_apart(job, 0)) || (rows->output.pitch && !pitched_rows_are_apart(job, 1)))
        return 0;
    if (!(plan->reversed && down->reversed) && (job->input.order == FACC_BIT_REVERSED || job->output.order == FACC_BIT_REVERSED))
        return 0;
    const size_t planned = facc_round_up(plan->scratch_bytes > down->scratch_bytes ? plan->scratch_bytes : down->scratch_bytes);
    const size_t lines = across ? BLOCK * column_room(job, scalar) : 0;
    const size_t grid = across && job->output.scalar != scalar ? facc_room(rows->count * job->n, scalar) : 0;
    char *work = facc_claim(64 + planned + lines + grid + (pointed ? 4 * rows->count * sizeof(stretch) : 0));
    if (!work)
        return 0;
    if ((pointed && !pointed_rows_are_apart(job, (stretch *)(work + planned + lines + grid))) || !all_in_range(job, scalar, plan, work))
        return facc_unclaim(work, 0);

    if (grid)
        transform_in_grid(job, scalar, plan, down, work, work + planned, work + planned + lines);
    else
        transform_all(job, scalar, plan, down, work, work + planned);
    return facc_unclaim(work, 1);
}
