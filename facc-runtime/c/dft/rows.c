/* Transforms of several rows: checks that the rows lie apart, and runs a batch. Every row is checked before any is written. */
#include "across.h"

const char facc2_with_rows = 1;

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

/* Rows behind pointers must be apart, unless they are only read. `all` has room for four stretches of each row. */
static int stretches_are_apart(const facc_dft *job, stretch *all)
{
    size_t count = 0, read_end = 0, written_end = 0;
    const int in_place = job->input.re == job->output.re || job->input.re == job->output.im;
    if (!add_stretches(all, &count, job, 1) || (!in_place && !add_stretches(all, &count, job, 0)))
        return 0;
    /* In place, a spectrum may reach further than the samples that it becomes. */
    if (in_place && job->packing && job->sign > 0 && !job->input.im) {
        const size_t bytes = facc_lane_length(job, 0) * facc_width(job->input.scalar);
        for (size_t i = 0; i < count; i++)
            all[i].end = facc_max(all[i].end, all[i].start + bytes);
    }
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

static int pointed_rows_are_apart(const facc_dft *job)
{
    char *work = facc_claim(64 + 4 * job->rows->count * sizeof(stretch));
    return work && facc_unclaim(work, stretches_are_apart(job, (stretch *)work));
}

/* Rows at a pitch must follow each other, or be interleaved. */
static int pitched_rows_are_apart(const facc_dft *job, int is_output)
{
    const size_t pitch = is_output ? job->rows->output.pitch : job->rows->input.pitch;
    const size_t step = is_output ? job->output.step : job->input.step;
    return job->rows->count == 1 || pitch >= facc_lane_length(job, is_output) * step || step >= job->rows->count * pitch;
}

static int rows_are_in_range(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work)
{
    const size_t pitch = job->rows->input.pitch;
    if (pitch && !job->packing && facc_interleaved(&job->input, scalar)
        && facc_rows_are_in_range(plan, job->input.re, job->rows->count, 2 * job->n, pitch, job->range))
        return 1;

    for (size_t row = 0; row < job->rows->count; row++) {
        const facc_dft line = facc_one_row(job, row);
        if (!facc_line(&line, scalar, plan, work, 1))
            return 0;
    }
    return 1;
}

/* Whether one side of a batch lies as the columns of a table do: the same number of each row beside the next one's. */
static int lies_as_columns(const facc_array *array, size_t pitch, facc_scalar scalar)
{
    return pitch == 2 && array->order == FACC_NATURAL && array->scalar == scalar && (const char *)array->im == (const char *)array->re + scalar;
}

/* Transforms the first rows of a batch that lies as columns, and returns how many. */
static size_t run_as_columns(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work)
{
    const facc_rows *rows = job->rows;
    if (job->packing || !lies_as_columns(&job->input, rows->input.pitch, scalar) || !lies_as_columns(&job->output, rows->output.pitch, scalar))
        return 0;

    const facc_columns columns = {job->n, rows->count, job->sign, scalar, job->input.re, (char *)job->output.re, job->input.step, job->output.step};
    const size_t done = facc_run_columns(&columns, plan, work);
    for (size_t k = 0; job->scale != 1 && k < job->n; k++)
        facc_passes_for(scalar)->rescale(columns.output + k * columns.output_pitch * scalar, done, job->scale);
    return done;
}

static int run_batch(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work)
{
    if (!rows_are_in_range(job, scalar, plan, work))
        return 0;
    if (facc_run_all_rows(job, scalar, plan, work))
        return 1;

    for (size_t row = run_as_columns(job, scalar, plan, work); row < job->rows->count; row++) {
        facc_dft line = facc_one_row(job, row);
        line.range = FACC_ANY_RANGE;
        facc_line(&line, scalar, plan, work, 0);
    }
    return 1;
}

int facc_run_rows(const facc_dft *job, facc_scalar scalar, const facc_plan *plan)
{
    const facc_rows *rows = job->rows;
    if ((rows->input.pitch && !pitched_rows_are_apart(job, 0)) || (rows->output.pitch && !pitched_rows_are_apart(job, 1)))
        return 0;
    if ((!rows->input.pitch || !rows->output.pitch) && !pointed_rows_are_apart(job))
        return 0;
    if (rows->planes && rows->count > 1)
        return facc_run_grid(job, scalar, plan);

    char *work = facc_claim(64 + facc_max(plan->scratch_bytes, rows->input.pitch == 2 ? facc_columns_scratch(plan) : 0));
    return work && facc_unclaim(work, run_batch(job, scalar, plan, work));
}
