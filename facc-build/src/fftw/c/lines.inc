/* Transforms one line of any kind and length. What the back end does not take as it is becomes a complex DFT. Functions
   take `work` and return as those of `dft.inc` do. */
#include "dft.inc"

/* Real samples to their bins, or to sums of the bins' parts. */
static int from_samples(line_kind kind, size_t n, const number *in, number *out, number *work)
{
    number *z = work;
    for (size_t t = 0; t < n; t++) {
        z[2 * t] = in[t];
        z[2 * t + 1] = 0;
    }
    const int is_fast = dft(z, n, -1, work + 2 * n);

    if (kind == TO_BINS) {
        copy_numbers(out, z, n + 1);
        out[1] = 0;
        return is_fast;
    }
    for (size_t k = 0; k < n; k++)
        if (kind == DHT)
            out[k] = z[2 * k] - z[2 * k + 1];
        else
            out[k] = 2 * k <= n ? z[2 * k] : z[2 * (n - k) + 1];
    return is_fast;
}

/* Twice the lower half of a spectrum has the same real part as both halves. */
static int to_samples(line_kind kind, size_t n, const number *in, number *out, number *work)
{
    number *z = work;
    clear_numbers(z, 2 * n);
    for (size_t k = 0; 2 * k <= n; k++) {
        const int is_real = k == 0 || 2 * k == n;
        z[2 * k] = (is_real ? 1 : 2) * in[kind == HC2R ? k : 2 * k];
        z[2 * k + 1] = is_real ? 0 : 2 * in[kind == HC2R ? n - k : 2 * k + 1];
    }
    const int is_fast = dft(z, n, 1, work + 2 * n);

    for (size_t t = 0; t < n; t++)
        out[t] = z[2 * t];
    return is_fast;
}

/* For each cosine and sine transform, twice the a and the b in its angles pi (j + a) (k + b) / M. */
static const unsigned char shifts[][2] = {
    [REDFT00] = {0, 0}, [REDFT10] = {1, 0}, [REDFT01] = {0, 1}, [REDFT11] = {1, 1},
    [RODFT00] = {2, 2}, [RODFT10] = {1, 2}, [RODFT01] = {2, 1}, [RODFT11] = {1, 1},
};

/* Such an angle is those of j b, of j k and of a (k + b). So it is a DFT of 2 M points between two turns. */
static int by_turns(line_kind kind, size_t n, const number *in, number *out, number *work)
{
    const size_t half = half_period(kind, n), a = shifts[kind][0], b = shifts[kind][1];
    number *z = work, root[2];
    clear_numbers(z, 4 * half);
    for (size_t j = 0; j < n; j++) {
        const int is_on_axis = 2 * j + a == 0 || 2 * j + a == 2 * half;
        put_root(root, j * b, 4 * half, 1);
        multiply(z + 2 * j, root, (const number[]){is_on_axis ? in[j] : 2 * in[j], 0});
    }
    const int is_fast = dft(z, 2 * half, 1, work + 4 * half);

    for (size_t k = 0; k < n; k++) {
        put_root(root, a * (2 * k + b), 8 * half, 1);
        multiply(root, root, z + 2 * k);
        out[k] = root[kind >= RODFT00];
    }
    return is_fast;
}

/* The runtime has type IV only at even lengths. Its bins are every other one of type II, at twice the length. */
static int type4_by_type2(line_kind kind, size_t n, const number *in, number *out, number *work)
{
    copy_numbers(work, in, n);
    clear_numbers(work + n, n);
    if (!line_on_back_end(kind == REDFT11 ? REDFT10 : RODFT10, 2 * n, work, work))
        return 0;

    for (size_t k = 0; k < n; k++)
        out[k] = work[2 * k + (kind == REDFT11)];
    return 1;
}

/* The input and the output are the same array, or lie apart. */
static int dense_line(line_kind kind, size_t n, const number *in, number *out, number *work)
{
    if (line_on_back_end(kind, n, in, out))
        return 1;

    if (is_complex(kind)) {
        copy_numbers(out, in, 2 * n);
        return dft(out, n, sign_of(kind), work);
    }
    if (kind == TO_BINS && n % 2 == 0) {
        copy_numbers(out, in, n);
        const int is_fast = dft(out, n / 2, -1, work);
        pairs_to_bins(out, n);
        return is_fast;
    }
    if (kind == TO_SAMPLES && n % 2 == 0) {
        bins_to_pairs(in, out, n);
        return dft(out, n / 2, 1, work);
    }

    if (kind == TO_BINS || kind == R2HC || kind == DHT)
        return from_samples(kind, n, in, out, work);
    if (kind == TO_SAMPLES || kind == HC2R)
        return to_samples(kind, n, in, out, work);
    if ((kind == REDFT11 || kind == RODFT11) && type4_by_type2(kind, n, in, out, work))
        return 1;
    return by_turns(kind, n, in, out, work);
}

static size_t dense_line_work(line_kind kind, size_t n)
{
    if (is_complex(kind))
        return dft_work(n);
    if (kind >= TO_BINS && n % 2 == 0)
        return dft_work(n / 2);

    const size_t points = kind >= REDFT00 && kind <= RODFT11 ? 2 * half_period(kind, n) : n;
    return 2 * points + dft_work(points);
}

/* How many elements a line's input has, and how many its output. */
static ptrdiff_t input_length(const axis *line) { return line->kind == TO_SAMPLES ? line->n / 2 + 1 : line->n; }
static ptrdiff_t output_length(const axis *line) { return line->kind == TO_BINS ? line->n / 2 + 1 : line->n; }

static void copy_elements(number *to, ptrdiff_t to_step, const number *from, ptrdiff_t from_step, ptrdiff_t count, ptrdiff_t width)
{
    for (ptrdiff_t at = 0; at < count; at++) {
        to[at * to_step] = from[at * from_step];
        if (width == 2)
            to[at * to_step + 1] = from[at * from_step + 1];
    }
}

/* Up to this length, an r2r is quickest as a product with its matrix, whose rows have so many numbers. */
enum { MATRIX_SIDE = 16 };

/* `width` is a constant, so that the inner loop becomes vectors. */
static inline void multiply_by_matrix(const axis *line, const number *in, number *out, int width)
{
    number sums[MATRIX_SIDE] = {0};
    for (ptrdiff_t j = 0; j < line->n; j++)
        for (int k = 0; k < width; k++)
            sums[k] += in[j * line->in] * line->matrix[j * MATRIX_SIDE + k];
    for (ptrdiff_t k = 0; k < line->n; k++)
        out[k * line->out] = sums[k];
}

static size_t gathered_numbers(const axis *line) { return (size_t)(is_complex(line->kind) ? 2 * line->n : line->n + 2); }

/* A line with gaps is brought together first. */
static int run_line(const axis *line, const number *in, number *out, number *work)
{
    const line_kind kind = line->kind;
    if (line->matrix) {
        if (line->n <= MATRIX_SIDE / 2)
            multiply_by_matrix(line, in, out, MATRIX_SIDE / 2);
        else
            multiply_by_matrix(line, in, out, MATRIX_SIDE);
        return 1;
    }
    if (is_dense(line))
        return dense_line(kind, (size_t)line->n, in, out, work);

    copy_elements(work, input_width(kind), in, line->in, input_length(line), input_width(kind));
    const int is_fast = dense_line(kind, (size_t)line->n, work, work, work + gathered_numbers(line));
    copy_elements(out, line->out, work, output_width(kind), output_length(line), output_width(kind));
    return is_fast;
}

static size_t line_work(const axis *line)
{
    return (is_dense(line) ? 0 : gathered_numbers(line)) + dense_line_work(line->kind, (size_t)line->n);
}
