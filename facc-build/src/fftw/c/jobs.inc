/* Hands transforms to the accelerator and to the runtime. Each function returns 0, with nothing written, if it cannot. */

/* What is done along one direction. The kinds of FFTW's r2r come first, and have FFTW's values. */
typedef enum { R2HC, HC2R, DHT, REDFT00, REDFT01, REDFT10, REDFT11, RODFT00, RODFT01, RODFT10, RODFT11,
               FORWARD, BACKWARD, TO_BINS, TO_SAMPLES } line_kind;

static int is_complex(line_kind kind) { return kind == FORWARD || kind == BACKWARD; }

/* How many numbers make up one element of a line's input, and of its output. */
static ptrdiff_t input_width(line_kind kind) { return is_complex(kind) || kind == TO_SAMPLES ? 2 : 1; }
static ptrdiff_t output_width(line_kind kind) { return is_complex(kind) || kind == TO_BINS ? 2 : 1; }

static int sign_of(line_kind kind) { return kind == BACKWARD || kind == TO_SAMPLES || kind == HC2R ? 1 : -1; }

/* The M of a cosine or sine transform, whose terms have the angles pi (j + a) (k + b) / M. */
static size_t half_period(line_kind kind, size_t n) { return n - (kind == REDFT00) + (kind == RODFT00); }

#ifdef HAS_ENGINE

void engine_complex(const float *in, float *out, int n, int sign);
void engine_to_bins(const float *in, float *out, int n);
void engine_to_samples(const float *in, float *out, int n);
void engine_to_bins_in_place(float *z, int n);
void engine_to_samples_in_place(float *z, int n);

/* The build defines each `_takes` by the sizes at which that function's adapter uses the accelerator. */
static int line_on_engine(line_kind kind, size_t n, const number *in, number *out)
{
    if (is_complex(kind) && engine_complex_takes(n))
        engine_complex(in, out, (int)n, sign_of(kind));
    else if (kind == TO_BINS && in != out && engine_to_bins_takes(n))
        engine_to_bins(in, out, (int)n);
    else if (kind == TO_BINS && in == out && engine_to_bins_in_place_takes(n))
        engine_to_bins_in_place(out, (int)n);
    else if (kind == TO_SAMPLES && in != out && engine_to_samples_takes(n))
        engine_to_samples(in, out, (int)n);
    else if (kind == TO_SAMPLES && in == out && engine_to_samples_in_place_takes(n))
        engine_to_samples_in_place(out, (int)n);
    else
        return 0;
    return 1;
}

#else
#define line_on_engine(kind, n, in, out) 0
#endif

#ifdef HAS_RUNTIME

#include "facc.h"

int facc2_enabled(void);

#define SCALAR ((facc_scalar)NUMBER_BYTES)

/* FFTW's two ways to store a spectrum. In each, the second packing is for an odd length, which has no bin n / 2. */
#define PAIRS {0, {0, 2}, 2, FACC_INNER, FACC_RE, 1}, {0, {0, 3}, 2, FACC_INNER, FACC_IM, 1}, \
              {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1}, {0, {0, 1}, 0, FACC_FIRST, FACC_IM, 0}
static const facc_packing as_pairs[2] = {
    {{2, 2}, 6, {PAIRS, {0, {2, 0}, 0, FACC_LAST, FACC_RE, 1}, {0, {2, 1}, 0, FACC_FIRST, FACC_IM, 0}}},
    {{2, 2}, 4, {PAIRS}},
};
#define HALFCOMPLEX(odd) {0, {0, 1}, 1, FACC_INNER, FACC_RE, 1}, {0, {2, odd - 1}, -1, FACC_INNER, FACC_IM, 1}, \
                         {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1}
static const facc_packing as_halfcomplex[2] = {
    {{2, 0}, 4, {HALFCOMPLEX(0), {0, {1, 0}, 0, FACC_LAST, FACC_RE, 1}}},
    {{2, 1}, 3, {HALFCOMPLEX(1)}},
};

/* FFTW doubles every term but one whose sample lies on an axis of symmetry. */
static const facc_relative relatives[] = {
    [DHT] = {FACC_HARTLEY, {1, 1}, {0, 0}, 0},
    [REDFT00] = {FACC_DCT1, {0.5, 1}, {0, 0}, 0},
    [REDFT10] = {FACC_DCT2, {1, 1}, {0, 0}, 0},
    [REDFT01] = {FACC_DCT3, {0.5, 1}, {0, 0}, 0},
    [REDFT11] = {FACC_DCT4, {1, 1}, {0, 0}, 0},
    [RODFT00] = {FACC_DST1, {1, 1}, {0, 0}, 0},
    [RODFT10] = {FACC_DST2, {1, 1}, {0, 0}, 0},
    [RODFT01] = {FACC_DST3, {0.5, 1}, {0, 0}, 0},
    [RODFT11] = {FACC_DST4, {1, 1}, {0, 0}, 0},
};

FACC_INLINE facc_array reals_at(const number *at) { return (facc_array){at, NULL, 1, SCALAR, FACC_NATURAL}; }

/* `stride` counts complex numbers. */
FACC_INLINE facc_array pairs_at(const number *at, size_t stride) { return (facc_array){at, at + 1, 2 * stride, SCALAR, FACC_NATURAL}; }

/* Like FFTW, a job takes any sample, be it NaN or tiny. The runtime then leaves it to the caller to ask its switch. */
#define RUN(...) (facc2_enabled() && facc_run(&(const facc_dft){.range = FACC_ANY_RANGE, __VA_ARGS__}))

FACC_INLINE int run_complex(size_t n, int sign, const number *in, number *out)
{
    return RUN(.n = n, .sign = sign, .scale = 1, .input = pairs_at(in, 1), .output = pairs_at(out, 1));
}

FACC_INLINE int run_real(size_t n, int sign, const facc_packing *packing, const number *in, number *out)
{
    return RUN(.n = n, .sign = sign, .scale = 1, .input = reals_at(in), .output = reals_at(out), .packing = packing);
}

/* `facc_run` becomes a direct call of a kernel where its job is constant. So each common case has a call of its own. */
static int line_on_runtime(line_kind kind, size_t n, const number *in, number *out)
{
    if (kind == FORWARD)
        return run_complex(n, -1, in, out);
    if (kind == BACKWARD)
        return run_complex(n, 1, in, out);
    if (kind == TO_BINS && n % 2 == 0)
        return run_real(n, -1, as_pairs, in, out);
    if (kind == TO_SAMPLES && n % 2 == 0)
        return run_real(n, 1, as_pairs, in, out);
    if (kind == R2HC && n % 2 == 0)
        return run_real(n, -1, as_halfcomplex, in, out);
    if (kind == HC2R && n % 2 == 0)
        return run_real(n, 1, as_halfcomplex, in, out);

    if (kind < DHT || kind > RODFT11)
        return run_real(n, sign_of(kind), kind < DHT ? as_halfcomplex + 1 : as_pairs + 1, in, out);

    /* `facc_run` cannot see that none of these is complex, and would link the codelets for one that is. */
    const facc_dft job = {.n = half_period(kind, n), .sign = 1, .range = FACC_ANY_RANGE, .scale = kind == DHT ? 1 : 2,
                          .input = reals_at(in), .output = reals_at(out), .relative = &relatives[kind], .library = &FACC_KERNELS};
    FACC_LINK(facc2_with_relatives);
    return facc2_enabled() && facc_run_any(&job);
}

#else
#define line_on_runtime(kind, n, in, out) 0
#endif

/* One direction of the arrays. The steps count numbers, of which a complex one is two. */
typedef struct {
    ptrdiff_t n, in, out;
    line_kind kind;
    const number *matrix; /* set for a short line of an r2r */
} axis;

static int is_dense(const axis *line) { return line->in == input_width(line->kind) && line->out == output_width(line->kind); }

/* A board goes line by line, which lets its accelerator have the lines, and keeps the code for rows out of its flash. */
#if defined HAS_RUNTIME && !defined HAS_ENGINE && !defined FACC_BARE

/* Longer dense lines are as quick one by one. */
enum { MOST_BATCHED = 16 };

/* Runs the complex lines that lie along `across`. */
static int batch_on_runtime(const axis *line, const axis *across, const number *in, number *out)
{
    if (!is_complex(line->kind) || across->n < 2 || (is_dense(line) && line->n > MOST_BATCHED))
        return 0;
    if (line->in <= 0 || line->out <= 0 || across->in <= 0 || across->out <= 0)
        return 0;

    const facc_rows rows = {(size_t)across->n, 0, {(size_t)across->in, 0, 0}, {(size_t)across->out, 0, 0}};
    return RUN(.n = (size_t)line->n, .sign = sign_of(line->kind), .scale = 1, .input = pairs_at(in, (size_t)line->in / 2),
               .output = pairs_at(out, (size_t)line->out / 2), .rows = &rows);
}

/* Runs a DFT in two or three dimensions, if its rows are dense and evenly spaced. */
static int grid_on_runtime(const axis *axes, int rank, const number *in, number *out)
{
    const axis *row = axes + rank - 1, *down = row - 1;
    if (rank > 3 || row->kind <= RODFT11 || !is_dense(row) || down->in <= 0 || down->out <= 0)
        return 0;
    if (rank == 3 && (axes->in != down->n * down->in || axes->out != down->n * down->out))
        return 0;

    const size_t n = (size_t)row->n, planes = rank == 3 ? (size_t)axes->n : 1;
    const facc_rows rows = {planes * (size_t)down->n, planes, {(size_t)down->in, 0, 0}, {(size_t)down->out, 0, 0}};
    if (is_complex(row->kind))
        return RUN(.n = n, .sign = sign_of(row->kind), .scale = 1, .input = pairs_at(in, 1), .output = pairs_at(out, 1), .rows = &rows);
    return RUN(.n = n, .sign = sign_of(row->kind), .scale = 1, .input = reals_at(in), .output = reals_at(out),
               .packing = &as_pairs[n % 2], .rows = &rows);
}

#else
#define batch_on_runtime(line, across, in, out) 0
#define grid_on_runtime(axes, rank, in, out) 0
#endif
