/* Runs the codelets that have a line in each pair of lanes. */
#include "across.h"
#include "fused.h"

static const facc_across *across_of(const facc_unit *unit) { return unit->sets[FACC_SET_LINES]->across; }

/* The widest of a plan's units whose vectors hold at most so many real numbers, or NULL. */
static const facc_unit *unit_within(const facc_plan *plan, size_t numbers)
{
    const facc_fusion *fusion = (const facc_fusion *)plan->quick;
    for (size_t index = 0; fusion && index < FACC_LINE_UNITS; index++)
        if (fusion->line_units[index] && fusion->line_units[index]->lanes <= numbers)
            return fusion->line_units[index];
    return NULL;
}

int facc_rows_are_in_range(const facc_plan *plan, const void *input, size_t rows, size_t length, size_t pitch, int range)
{
    const facc_unit *unit = unit_within(plan, length);
    const facc_fusion *fusion = (const facc_fusion *)plan->quick;
    return unit && across_of(unit)->scan(input, rows, length, pitch, facc_window_of(range, fusion->native->scalar));
}

/* Rows. */

/* Transforms as many short rows as fill whole vectors, from the first on. Returns how many that were. */
static size_t run_short_rows(const facc_dft *job, facc_scalar scalar, const facc_plan *plan)
{
    const facc_rows *rows = job->rows;
    const facc_unit *unit = unit_within(plan, 2 * (job->n < rows->count ? job->n : rows->count));
    if (!unit || job->n > FACC_MOST_ACROSS || !across_of(unit)->rows[job->n])
        return 0;

    facc_pass pass;
    const size_t pairs = unit->lanes / 2, done = rows->count & ~(pairs - 1);
    pass.count = done >> facc_log2(pairs), pass.stride = rows->input.pitch, pass.gap = rows->output.pitch;
    (job->sign < 0 ? across_of(unit)->rows : across_of(unit)->inverse_rows)[job->n](&pass, (void *)job->input.re, (void *)job->output.re, NULL, NULL);

    const size_t at_once = pass.gap == 2 * job->n ? done : 1;
    for (size_t row = 0; job->scale != 1 && row < done; row += at_once)
        facc_passes_for(scalar)->rescale((char *)job->output.re + row * pass.gap * scalar, at_once * job->n, job->scale);
    return done;
}

int facc_run_all_rows(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work)
{
    const facc_fusion *fusion = (const facc_fusion *)plan->quick;
    const facc_layout input = facc_layout_of(&job->input, scalar), output = facc_layout_of(&job->output, scalar);
    const size_t input_pitch = job->rows->input.pitch * scalar, output_pitch = job->rows->output.pitch * scalar;
    const unsigned form = facc_form(input, output, job->sign, job->scale);
    if (!fusion || job->packing || !input_pitch || !output_pitch || !fusion->kernels[form])
        return 0;

    facc_call call;
    call.work = work, call.form = form, call.window = facc_window_of(FACC_ANY_RANGE, scalar);
    facc_set_gains(&call, scalar, -job->sign, job->scale, -job->sign * job->scale);

    const facc_fused kernel = fusion->kernels[form];
    const size_t first = input == FACC_PAIRS && output == FACC_PAIRS ? run_short_rows(job, scalar, plan) : 0;
    for (size_t row = first; row < job->rows->count; row++) {
        call.input_im = (const char *)job->input.im + row * input_pitch;
        call.output_im = (char *)job->output.im + row * output_pitch;
        kernel(fusion->native, (const char *)job->input.re + row * input_pitch, (char *)job->output.re + row * output_pitch, &call);
    }
    return 1;
}

/* Columns. They go by decimation in time, a *strip* of neighbours at a time. The first pass reads the strip into scratch, and
   the last writes the output. An inverse transform is a forward one whose outputs, but for the first, are written backwards. */

enum { STRIP_BYTES = 16 << 10, LEAST_STRIP_WIDTH = 256 };

typedef struct {
    const facc_columns *columns;
    const facc_column_plan *plan;
    const facc_across *across;
    size_t vectors, width; /* of a row of the strip; the second is in real numbers */
} strip;

/* The most bytes that a row of a strip has. */
static size_t strip_width(size_t length) { return facc_max(STRIP_BYTES / length / 64 * 64, LEAST_STRIP_WIDTH); }

size_t facc_columns_scratch(const facc_plan *plan)
{
    const facc_fusion *fusion = (const facc_fusion *)plan->quick;
    return fusion && fusion->columns.count > 1 ? fusion->native->n * strip_width(fusion->native->n) : 0;
}

/* Gives the codelet for butterfly `index` of a pass that makes transforms of `length` points, and writes its twiddles. */
FACC_INLINE facc_codelet choose_butterfly(const strip *s, size_t radix, size_t length, size_t index, void *twiddles, facc_scalar scalar)
{
    if (index == 0)
        return s->across->columns[radix];

    const size_t step = 2 * index * (s->columns->length / length) * scalar;
    for (size_t j = 1; j < radix; j++)
        memcpy((char *)twiddles + 2 * (j - 1) * scalar, (const char *)s->plan->roots + j * step, 2 * scalar);
    return s->across->twiddled_columns[radix];
}

/* Runs the pass with this level. Its inputs are the transforms of `part` points that lie at `from`, `pitch` numbers a row. */
FACC_INLINE void join(const strip *s, unsigned level, size_t part, const char *from, size_t pitch, char *to, facc_scalar scalar)
{
    const size_t radix = s->plan->radix[level], length = part * radix;
    const int is_last = level + 1 == s->plan->count, is_backwards = is_last && s->columns->sign > 0;
    const ptrdiff_t to_pitch = (ptrdiff_t)(is_last ? s->columns->output_pitch : s->width);
    const ptrdiff_t gap = (is_backwards ? -to_pitch : to_pitch) * (ptrdiff_t)part;

    double twiddles[2 * FACC_MOST_ACROSS];
    facc_pass pass;
    pass.count = s->vectors, pass.stride = part * pitch, pass.gap = (size_t)gap, pass.table = twiddles;
    for (size_t index = 0; index < part; index++) {
        const size_t zeroth = is_backwards && index ? length - index : index, next = is_backwards ? length - index - part : index + part;
        const facc_codelet codelet = choose_butterfly(s, radix, length, index, twiddles, scalar);
        codelet(&pass, (char *)from + index * pitch * scalar, to + next * (size_t)to_pitch * scalar, to + zeroth * (size_t)to_pitch * scalar, NULL);
    }
}

/* Transforms the `length` rows at `from`, which are `pitch` numbers apart, by the passes up to `level`. */
static void transform_part(const strip *s, unsigned level, size_t length, const char *from, size_t pitch, char *work, char *to)
{
    const facc_scalar scalar = s->columns->scalar;
    const size_t radix = s->plan->radix[level], part = length / radix;
    if (level > 0) {
        for (size_t j = 0; j < radix; j++) {
            char *own = work + j * part * s->width * scalar;
            transform_part(s, level - 1, part, from + j * pitch * scalar, radix * pitch, own, own);
        }
        from = work, pitch = s->width;
    }

    if (scalar == FACC_F32)
        join(s, level, part, from, pitch, to, FACC_F32);
    else
        join(s, level, part, from, pitch, to, FACC_F64);
}

size_t facc_run_columns(const facc_columns *columns, const facc_plan *plan, char *work)
{
    const facc_fusion *fusion = (const facc_fusion *)plan->quick;
    const facc_unit *unit = unit_within(plan, 2 * columns->width);
    if (!unit || !fusion->columns.count)
        return 0;

    const size_t vector_bytes = unit->lanes * columns->scalar, vectors = 2 * columns->width / unit->lanes;
    const size_t most = fusion->columns.count > 1 ? strip_width(columns->length) / vector_bytes : vectors;
    strip s = {columns, &fusion->columns, across_of(unit), 0, 0};
    for (size_t done = 0; done < vectors; done += s.vectors) {
        s.vectors = vectors - done < most ? vectors - done : most;
        s.width = s.vectors * unit->lanes;
        transform_part(&s, s.plan->count - 1, columns->length, columns->input + done * vector_bytes, columns->input_pitch, work,
                       columns->output + done * vector_bytes);
    }
    return vectors * unit->lanes / 2;
}
