/* Transforms arrays of any shape, as passes of lines. As in `dft.inc`, each function returns whether it did without the
   plain FFT. */
#include "lines.inc"

#ifdef FACC_BARE
enum { MOST_AXES = 4 };
#else
enum { MOST_AXES = 12 };
#endif

/* The first `loops` axes only repeat the transform. There is at least one more, and the last is that of the rows.
   The other axes of a real DFT are complex, and run through its bins. */
typedef struct {
    axis axes[MOST_AXES];
    int loops, count;
    int keeps_input;
} shape;

static const axis *row_of(const shape *s) { return &s->axes[s->count - 1]; }

/* Runs a line at each place along `count` other axes. */
static int run_lines(const axis *line, const axis *others, int count, const number *in, number *out, number *work)
{
    if (count == 0)
        return run_line(line, in, out, work);
    if (count == 1 && batch_on_runtime(line, others, in, out))
        return 1;

    int is_fast = 1;
    for (ptrdiff_t at = 0; at < others->n; at++)
        is_fast &= run_lines(line, others + 1, count - 1, in + at * others->in, out + at * others->out, work);
    return is_fast;
}

/* The axis as a pass after or before that of the rows sees it. Such a pass is in place, on the side of the bins. */
static axis among_bins(axis along, line_kind rows)
{
    along.in = along.out = rows == TO_SAMPLES ? along.in : along.out;
    return along;
}

/* Transforms along every axis but the last. */
static int run_columns(const axis *axes, int rank, number *bins, number *work)
{
    const axis *row = axes + rank - 1;
    int is_fast = 1;
    for (int along = 0; along < rank - 1; along++) {
        axis others[MOST_AXES];
        int count = 0;
        for (int index = 0; index < rank; index++)
            if (index != along)
                others[count++] = among_bins(axes[index], row->kind);
        others[count - 1].n = row->kind == TO_SAMPLES ? input_length(row) : output_length(row);

        const axis line = among_bins(axes[along], row->kind);
        is_fast &= run_lines(&line, others, count, bins, bins, work);
    }
    return is_fast;
}

/* As in FFTW, the inverse of a real DFT in several dimensions may write over its input. */
static int run_grid(const axis *axes, int rank, number *in, number *out, number *work)
{
    if (grid_on_runtime(axes, rank, in, out))
        return 1;

    const axis *row = axes + rank - 1;
    int is_fast = 1;
    if (row->kind == TO_SAMPLES)
        is_fast &= run_columns(axes, rank, in, work);
    is_fast &= run_lines(row, axes, rank - 1, in, out, work);
    if (row->kind != TO_SAMPLES)
        is_fast &= run_columns(axes, rank, out, work);
    return is_fast;
}

/* Runs the loops from number `first` on. */
static int run_loops(const shape *s, int first, number *in, number *out, number *work)
{
    const axis *loop = s->axes + first;
    const int rank = s->count - s->loops;
    if (rank == 1)
        return run_lines(row_of(s), loop, s->loops - first, in, out, work);
    if (first == s->loops)
        return run_grid(loop, rank, in, out, work);

    int is_fast = 1;
    for (ptrdiff_t at = 0; at < loop->n; at++)
        is_fast &= run_loops(s, first + 1, in + at * loop->in, out + at * loop->out, work);
    return is_fast;
}

/* Whether each row's result lies where that row did, so that in place it covers no input that is still needed. */
static int rows_stay(const shape *s)
{
    const axis *row = row_of(s);
    for (const axis *other = s->axes; other < row; other++)
        if (other->n > 1 && other->in != other->out)
            return 0;
    return s->count == 1 || is_dense(row) || (row->kind < TO_BINS && row->in == row->out);
}

/* Whether all of the input must first be copied to a *stage*. */
static int needs_stage(const shape *s, int is_in_place)
{
    if (is_in_place)
        return !rows_stay(s);
    return s->keeps_input && row_of(s)->kind == TO_SAMPLES && s->count - s->loops > 1;
}

/* Gives the input dense steps, and returns how many numbers it then has. */
static size_t make_input_dense(shape *s)
{
    ptrdiff_t step = input_width(row_of(s)->kind);
    for (int index = s->count - 1; index >= 0; index--) {
        s->axes[index].in = step;
        step *= index == s->count - 1 ? input_length(row_of(s)) : s->axes[index].n;
    }
    return (size_t)step;
}

/* Copies the input along the axes from number `first` on. */
static void copy_input(const shape *staged, number *stage, const shape *s, const number *in, int first)
{
    const axis *from = s->axes + first, *to = staged->axes + first;
    if (from == row_of(s)) {
        copy_elements(stage, to->in, in, from->in, input_length(from), input_width(from->kind));
        return;
    }
    for (ptrdiff_t at = 0; at < from->n; at++)
        copy_input(staged, stage + at * to->in, s, in + at * from->in, first + 1);
}

static int run_shape(const shape *s, number *in, number *out, number *work)
{
    if (!needs_stage(s, in == out))
        return run_loops(s, 0, in, out, work);

    shape staged = *s;
    const size_t numbers = make_input_dense(&staged);
    copy_input(&staged, work, s, in, 0);
    return run_loops(&staged, 0, work, out, work + numbers);
}

/* How many numbers the `work` of `run_shape` must have. */
static size_t shape_work(const shape *given, int is_in_place)
{
    shape s = *given;
    const size_t stage = needs_stage(&s, is_in_place) ? make_input_dense(&s) : 0;

    size_t most = line_work(row_of(&s));
    for (int index = s.loops; index < s.count - 1; index++) {
        const axis column = among_bins(s.axes[index], row_of(&s)->kind);
        most = line_work(&column) > most ? line_work(&column) : most;
    }
    return stage + most;
}
