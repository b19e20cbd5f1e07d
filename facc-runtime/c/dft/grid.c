/* Transforms in two and three dimensions: along the rows, down the columns of each plane, and through the planes.

   The rows come first, but for the inverse of a real transform, where they come last. Between the steps the bins lie in
   the output if that can hold them unrounded, and otherwise in a *stage* in scratch. */
#include <math.h>

#include "across.h"

/* How many columns are brought together at a time: a cache line's worth, or two. */
enum { BLOCK = 8 };

/* The rows of one side of a job. */
typedef struct {
    const facc_dft *job;
    int is_output;
} side;

/* A direction across the rows. Each line has `length` numbers, which lie `gap` rows apart. */
typedef struct {
    size_t length, gap;
    const facc_plan *plan;
} axis;

typedef struct {
    const facc_dft *job;
    facc_scalar scalar;
    const facc_plan *plan; /* for the rows */
    axis down, through;
    size_t width;         /* how many complex numbers a row of bins has */
    int sign;             /* of the columns */
    int shares_first;     /* whether both real bins lie in the first column */
    size_t line_room;     /* the bytes from one of `lines` to the next */
    char *work, *lines;
} grid;

/* Lines across the rows. */

/* A row of bins as complex numbers. In a spectrum of one array, they are its numbers in pairs. */
FACC_INLINE facc_array pairs_of(side s, size_t row)
{
    facc_array array = facc_row(s.job, s.is_output, row);
    if (!array.im)
        array.im = (const char *)array.re + facc_width(array.scalar), array.step = 2;
    return array;
}

/* Copies `count` numbers of a row, from column `first` on, to the same place of successive lines, or back. */
FACC_INLINE void move_numbers(const facc_array *row, size_t first, size_t count, facc_scalar scalar, char *line, size_t room, int back)
{
    if (facc_interleaved(row, scalar)) {
        char *pair = (char *)row->re + 2 * first * scalar;
        for (size_t k = 0; k < count; k++, line += room, pair += 2 * scalar)
            memcpy(back ? pair : line, back ? line : pair, 2 * scalar);
        return;
    }
    for (size_t at = first * row->step; at < (first + count) * row->step; at += row->step, line += room)
        if (back) {
            facc_store(row->re, at, row->scalar, facc_load(line, 0, scalar));
            facc_store(row->im, at, row->scalar, facc_load(line, 1, scalar));
        } else {
            facc_store(line, 0, scalar, facc_load(row->re, at, row->scalar));
            facc_store(line, 1, scalar, facc_load(row->im, at, row->scalar));
        }
}

/* A column of two real bins is transformed as one complex signal. This separates its spectrum into the two, or joins them. */
static void share_column(char *line, size_t length, facc_scalar scalar, int joins)
{
    for (size_t near = 2, far = 2 * length - 2; near < far; near += 2, far -= 2) {
        const double a = facc_load(line, near, scalar), b = facc_load(line, near + 1, scalar);
        const double c = facc_load(line, far, scalar), d = facc_load(line, far + 1, scalar);
        facc_store(line, near, scalar, joins ? a + c : (a + c) / 2);
        facc_store(line, near + 1, scalar, joins ? b + d : (b - d) / 2);
        facc_store(line, far, scalar, joins ? a - c : (a - c) / 2);
        facc_store(line, far + 1, scalar, joins ? d - b : (b + d) / 2);
    }
}

/* `line` is the job for any line of the axis, but for where that lies. */
FACC_INLINE void transform_line(const grid *g, const axis *along, facc_dft *line, char *at, int is_shared)
{
    line->input.re = line->output.re = at;
    line->input.im = line->output.im = at + g->scalar;

    if (is_shared && g->job->sign > 0)
        share_column(at, along->length, g->scalar, 1);
    facc_line(line, g->scalar, along->plan, g->work, 0);
    if (is_shared && g->job->sign < 0)
        share_column(at, along->length, g->scalar, 0);
}

/* Transforms the lines that start in row `top`, from column `start` up to `end`, by bringing each together. */
FACC_INLINE void gather_sheet(const grid *g, facc_scalar scalar, const axis *along, size_t top, side from, side to, size_t start, size_t end)
{
    const size_t length = along->length, gap = along->gap, room = g->line_room;
    char *const lines = g->lines;
    facc_dft line = {.n = length, .sign = g->sign, .range = FACC_ANY_RANGE, .scale = 1,
                     .input = {NULL, NULL, 2, scalar, g->job->input.order}, .output = {NULL, NULL, 2, scalar, g->job->output.order}};

    for (size_t first = start; first < end; first += BLOCK) {
        const size_t count = end - first < BLOCK ? end - first : BLOCK;
        for (size_t k = 0; k < length; k++) {
            const facc_array row = pairs_of(from, top + k * gap);
            move_numbers(&row, first, count, scalar, lines + 2 * k * scalar, room, 0);
        }
        for (size_t k = 0; k < count; k++)
            transform_line(g, along, &line, lines + k * room, g->shares_first && first + k == 0);
        for (size_t k = 0; k < length; k++) {
            const facc_array row = pairs_of(to, top + k * gap);
            move_numbers(&row, first, count, scalar, lines + 2 * k * scalar, room, 1);
        }
    }
}

FACC_OUTLINE void gather_lines(const grid *g, const axis *along, size_t top, side from, side to, size_t start, size_t end)
{
    if (g->scalar == FACC_F32)
        gather_sheet(g, FACC_F32, along, top, from, to, start, end);
    else
        gather_sheet(g, FACC_F64, along, top, from, to, start, end);
}

static size_t pitch_of(side s) { return s.is_output ? s.job->rows->output.pitch : s.job->rows->input.pitch; }

/* Transforms the same lines where they lie, from column `start` on, if they allow it. Returns the column after the last. */
static size_t transform_in_lanes(const grid *g, const axis *along, size_t top, side from, side to, size_t start)
{
    const facc_array input = pairs_of(from, top), output = pairs_of(to, top);
    if (!pitch_of(from) || !pitch_of(to) || !facc_interleaved(&input, g->scalar) || !facc_interleaved(&output, g->scalar))
        return start;
    if (input.order != FACC_NATURAL || g->job->input.order != FACC_NATURAL || g->job->output.order != FACC_NATURAL)
        return start;

    const size_t skipped = 2 * start * g->scalar;
    const facc_columns columns = {along->length, g->width - start, g->sign, g->scalar, (const char *)input.re + skipped,
                                  (char *)output.re + skipped, along->gap * pitch_of(from), along->gap * pitch_of(to)};
    return start + facc_run_columns(&columns, along->plan, g->work);
}

static void transform_axis(const grid *g, const axis *along, side from, side to)
{
    const size_t shared = (size_t)g->shares_first;
    for (size_t start = 0; start < g->job->rows->count; start += along->length * along->gap)
        for (size_t top = start; top < start + along->gap; top++) {
            const size_t done = transform_in_lanes(g, along, top, from, to, shared);
            if (shared)
                gather_lines(g, along, top, from, to, 0, shared);
            if (done < g->width)
                gather_lines(g, along, top, from, to, done, g->width);
        }
}

/* The grid has more than one row, so at least one axis brings the bins to `to`. */
static void transform_across(const grid *g, side from, side to)
{
    if (g->down.length > 1) {
        transform_axis(g, &g->down, from, to);
        from = to;
    }
    if (g->through.length > 1)
        transform_axis(g, &g->through, from, to);
}

/* The rows. */

static void transform_rows(const grid *g, const facc_dft *job)
{
    if (facc_run_all_rows(job, g->scalar, g->plan, g->work))
        return;

    facc_dft line = facc_one_row(job, 0);
    line.range = FACC_ANY_RANGE;
    for (size_t row = 0; row < job->rows->count; row++) {
        line.input = facc_row(job, 0, row), line.output = facc_row(job, 1, row);
        facc_line(&line, g->scalar, g->plan, g->work, 0);
    }
}

/* The peak of so many real numbers. */
static uint32_t lane_peak(const grid *g, const void *lane, const facc_array *array, size_t count)
{
    const facc_passes *passes = facc_passes_for(g->scalar);
    if (array->scalar == g->scalar && array->step == 1 && count % 2 == 0)
        return passes->peak(lane, count / 2);

    facc_convert(passes, g->work, 1, g->scalar, lane, (ptrdiff_t)array->step, array->scalar, count, 1);
    facc_store(g->work, count, g->scalar, 0);
    return passes->peak(g->work, (count + 1) / 2);
}

static uint32_t input_peak(const grid *g)
{
    const facc_dft *job = g->job;
    const facc_passes *passes = facc_passes_for(g->scalar);
    const size_t count = facc_lane_length(job, 0);
    size_t highest = 0;
    for (size_t row = 0; row < job->rows->count; row++) {
        const facc_array array = facc_row(job, 0, row);
        if (job->packing) {
            highest = facc_max(highest, lane_peak(g, array.re, &array, count));
            highest = facc_max(highest, array.im ? lane_peak(g, array.im, &array, count) : 0);
        } else if (facc_interleaved(&array, g->scalar)) {
            highest = facc_max(highest, passes->peak(array.re, count));
        } else {
            highest = facc_max(highest, passes->gather(g->work, &array, count));
        }
    }
    return (uint32_t)highest;
}

static int is_in_range(const grid *g)
{
    const facc_dft *job = g->job;
    const size_t numbers = 2 * job->n, pitch = job->rows->input.pitch, count = job->rows->count;
    if (pitch && !job->packing && facc_interleaved(&job->input, g->scalar)) {
        /* Only the peak of the whole counts, so rows without gaps are taken as one. */
        const int is_one = pitch == numbers;
        if (facc_rows_are_in_range(g->plan, job->input.re, is_one ? 1 : count, is_one ? count * numbers : numbers, pitch, job->range))
            return 1;
    }
    return facc_in_range(input_peak(g), g->scalar, job->range);
}

/* The stage. */

/* The rows of the stage are dense. A spectrum of two arrays stays so, since its packing says where each bin lies. */
static facc_array stage_like(const grid *g, const facc_array *bins, char *stage)
{
    if (!g->job->packing)
        return (facc_array){stage, stage + g->scalar, 2, g->scalar, bins->order};
    return (facc_array){stage, bins->im ? stage + g->width * g->scalar : NULL, 1, g->scalar, bins->order};
}

/* For an output that is narrower than the working precision, and would round the bins between the steps. */
static void forward_through_stage(const grid *g, char *stage)
{
    facc_rows spacing = *g->job->rows;
    facc_dft staged = *g->job;
    spacing.output = (facc_pitch){2 * g->width, 0, 0};
    staged.rows = &spacing;
    staged.output = stage_like(g, &g->job->output, stage);
    transform_rows(g, &staged);

    const side bins = {&staged, 1}, output = {g->job, 1};
    if (g->down.length > 1 && g->through.length > 1) {
        transform_axis(g, &g->down, bins, bins);
        transform_axis(g, &g->through, bins, output);
    } else {
        transform_across(g, bins, output);
    }
}

/* Clears the imaginary parts of the real bins in the stage, and tells whether they were small. An original may get by
   with large ones, since it may drop them before their rounding has spread. */
static int drop_unused(const grid *g, const facc_dft *staged)
{
    const facc_packing *packing = staged->packing;
    double ignored = 0;
    for (const facc_slots *run = packing->slots; run < packing->slots + packing->count; run++)
        for (size_t row = 0; run->gain == 0 && row < staged->rows->count; row++) {
            const facc_dft line = facc_one_row(staged, row);
            const void *slot = facc_start_of(&line, run, g->scalar);
            const double magnitude = fabs(facc_load(slot, 0, g->scalar));
            ignored = magnitude > ignored ? magnitude : ignored;
            facc_store(slot, 0, g->scalar, 0);
        }
    if (ignored == 0 || g->job->range == FACC_ANY_RANGE)
        return 1;

    const uint32_t peak = facc_passes_for(g->scalar)->peak(staged->input.re, staged->rows->count * g->width);
    return peak && ignored <= ldexp(16, facc_exponent(peak, g->scalar));
}

/* The inverse of a real transform, which must leave its input as it is. */
static int back_through_stage(const grid *g, char *stage)
{
    facc_rows spacing = *g->job->rows;
    facc_dft staged = *g->job;
    spacing.input = (facc_pitch){2 * g->width, 0, 0};
    staged.rows = &spacing;
    staged.input = stage_like(g, &g->job->input, stage);

    transform_across(g, (side){g->job, 0}, (side){&staged, 0});
    if (!drop_unused(g, &staged))
        return 0;
    transform_rows(g, &staged);
    return 1;
}

/* The whole transform. */

/* Sets what depends on how the spectrum is packed. Returns 0 if its rows are no complex numbers. */
static int read_packing(grid *g)
{
    const facc_dft *job = g->job;
    const facc_array *spectrum = job->sign < 0 ? &job->output : &job->input;
    const size_t numbers = facc_at(job->packing->length, job->n) * (spectrum->im ? 2 : 1);

    g->width = numbers / 2;
    g->shares_first = numbers == job->n;
    g->sign = job->packing->slots[1].gain < 0 ? -job->sign : job->sign;
    return numbers % 2 == 0 && !(g->shares_first && job->rows->planes > 1);
}

/* Finds the plan for an axis, and makes `scratch_bytes` enough for it. */
static int plan_axis(const grid *g, axis *along, size_t *scratch_bytes)
{
    if (along->length == 1)
        return 1;
    along->plan = facc_plan_for(g->job->library, along->length, g->scalar + (facc_reverses(g->job) ? FACC_REVERSING : 0));
    if (!along->plan)
        return 0;
    *scratch_bytes = facc_max(*scratch_bytes, facc_max(along->plan->scratch_bytes, facc_columns_scratch(along->plan)));
    return 1;
}

static int has_orders(const facc_dft *job, const facc_plan *plan)
{
    return !plan || plan->reversed || (job->input.order != FACC_BIT_REVERSED && job->output.order != FACC_BIT_REVERSED);
}

int facc_run_grid(const facc_dft *job, facc_scalar scalar, const facc_plan *plan)
{
    const size_t planes = job->rows->planes, height = job->rows->count / planes;
    grid g = {.job = job, .scalar = scalar, .plan = plan, .down = {height, 1, NULL}, .through = {planes, height, NULL},
              .width = job->n, .sign = job->sign};
    size_t planned = plan->scratch_bytes;
    if ((job->packing && !read_packing(&g)) || !plan_axis(&g, &g.down, &planned) || !plan_axis(&g, &g.through, &planned))
        return 0;
    if (!has_orders(job, plan) || !has_orders(job, g.down.plan) || !has_orders(job, g.through.plan))
        return 0;

    /* An odd number of cache lines, so that the lines of a block do not fall into one set of the cache. */
    g.line_room = facc_room(facc_max(height, planes), scalar) | 64;
    planned = facc_round_up(facc_max(planned, facc_room(g.width + 1, scalar)));
    const int goes_back = job->packing && job->sign > 0, has_stage = goes_back || job->output.scalar != scalar;
    g.work = facc_claim(64 + planned + BLOCK * g.line_room + (has_stage ? facc_room(job->rows->count * g.width, scalar) : 0));
    if (!g.work)
        return 0;
    g.lines = g.work + planned;
    char *const stage = g.lines + BLOCK * g.line_room;

    if (!is_in_range(&g))
        return facc_unclaim(g.work, 0);
    if (goes_back)
        return facc_unclaim(g.work, back_through_stage(&g, stage));
    if (has_stage) {
        forward_through_stage(&g, stage);
    } else {
        transform_rows(&g, job);
        transform_across(&g, (side){job, 1}, (side){job, 1});
    }
    return facc_unclaim(g.work, 1);
}
