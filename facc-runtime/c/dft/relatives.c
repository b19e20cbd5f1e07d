/* The DFT's relatives. Each is one DFT on the back end, between passes that fold, turn or weigh its samples. */
#include <string.h>

#include "../internal.h"
#include "roots.h"

const char facc2_with_relatives = 1;

/* Three series of exp(-i pi x / n): x = k for k < n, x = k / 2 for k <= n / 2, and x = k + 1 / 8 for k < n / 2. */
enum { WHOLES, HALVES, EIGHTHS };

static size_t series_start(size_t n, int series) { return series == WHOLES ? 0 : series == HALVES ? n : n + n / 2 + 1; }

void *facc_turns_table(size_t n, facc_scalar scalar, const facc_allocator *memory)
{
    char *table = facc_take(memory, 2 * (2 * n + 1) * scalar);
    if (!table)
        return NULL;

    facc_put_roots(table, n, facc_roots_from(0, 1, 2 * n, scalar), scalar);
    facc_put_roots(table + 2 * series_start(n, HALVES) * scalar, n / 2 + 1, facc_roots_from(0, 1, 4 * n, scalar), scalar);
    facc_put_roots(table + 2 * series_start(n, EIGHTHS) * scalar, n - n / 2, facc_roots_from(1, 8, 16 * n, scalar), scalar);
    return table;
}

/* All the bins of a real transform as pairs. An odd length has only the first four runs. */
#define BINS {{0, {0, 2}, 2, FACC_INNER, FACC_RE, 1}, {0, {0, 3}, 2, FACC_INNER, FACC_IM, 1}, {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1}, \
              {0, {0, 1}, 0, FACC_FIRST, FACC_IM, 0}, {0, {2, 0}, 0, FACC_LAST, FACC_RE, 1}, {0, {2, 1}, 0, FACC_FIRST, FACC_IM, 0}}
static const facc_packing as_pairs[2] = {{{2, 2}, 6, BINS}, {{2, 2}, 4, BINS}};

typedef struct {
    const facc_dft *job;
    const facc_passes *passes;
    const facc_plan *plan;
    facc_dft inner;
    facc_scalar scalar;
    size_t n;
    const char *turns;
    const void *window; /* in the working precision */
    char *a, *b, *c, *work;
    char *wide_input, *wide_output; /* for a precise job on floats */
} line;

#define AT(array, index) ((char *)(array) + (index) * l->scalar)

static const char *factors(const line *l, int series) { return AT(l->turns, 2 * series_start(l->n, series)); }

static void times(const line *l, void *array, size_t index, double gain)
{
    facc_store(array, index, l->scalar, gain * facc_load(array, index, l->scalar));
}

static facc_array dense(const line *l, const void *at)
{
    const int is_real = l->inner.packing != NULL;
    return (facc_array){at, is_real ? NULL : AT(at, 1), is_real ? 1 : 2, l->scalar, FACC_NATURAL};
}

/* The samples have been checked, so this cannot refuse. */
static void transform(line *l, facc_array from, facc_array to, int sign, double scale)
{
    l->inner.input = from, l->inner.output = to, l->inner.sign = sign, l->inner.scale = scale;
    facc_line(&l->inner, l->scalar, l->plan, l->work, 0);
}

static void a_to_b(line *l, int sign, double scale) { transform(l, dense(l, l->a), dense(l, l->b), sign, scale); }

static void reverse(const line *l, void *to, const void *from, size_t count, double gain)
{
    l->passes->mix(to, from, AT(from, count - 1), count, 0, gain);
}

/* A DST is the DCT with every other sign changed on one side, which `odd` does, and the other side reversed. */
static void type2(line *l, void *y, const void *x, double odd)
{
    const size_t n = l->n;
    l->passes->deal(l->a, AT(l->a, n - 1), x, n / 2, odd);
    memcpy(AT(l->a, n / 2), AT(x, n - 1), n % 2 * l->scalar);
    a_to_b(l, -1, 1);
    l->passes->turn(l->b, l->b, factors(l, HALVES), n / 2 + 1, -1, l->job->scale, l->job->scale);
    l->passes->deal(AT(y, 1), AT(y, n - 1), AT(l->b, 2), n / 2, -1);
    facc_store(y, 0, l->scalar, l->job->relative->edges[1] * facc_load(l->b, 0, l->scalar));
}

static void type3(line *l, void *y, const void *x, double odd)
{
    const size_t n = l->n;
    l->passes->collect(AT(l->a, 2), AT(x, 1), AT(x, n - 1), n / 2, -1);
    facc_store(l->a, 0, l->scalar, 2 * l->job->relative->edges[0] * facc_load(x, 0, l->scalar));
    facc_store(l->a, 1, l->scalar, 0);
    l->passes->turn(l->a, l->a, factors(l, HALVES), n / 2 + 1, 1, 1, 1);
    a_to_b(l, 1, l->job->scale / 2);
    l->passes->collect(y, l->b, AT(l->b, n - 1), n / 2, odd);
    memcpy(AT(y, n - 1), AT(l->b, n / 2), n % 2 * l->scalar);
}

static void type4(line *l, void *y, const void *x, double odd)
{
    const size_t half = l->n / 2;
    l->passes->weave(l->a, x, half, odd);
    l->passes->turn(l->a, l->a, factors(l, EIGHTHS), half, -1, 1, 1);
    a_to_b(l, -1, 1);
    l->passes->turn(l->b, l->b, factors(l, EIGHTHS), half, -1, l->job->scale, l->job->scale);
    l->passes->weave(y, l->b, half, -1);
}

/* The samples and their mirror image, as one real transform of twice the length. */
static void type1(line *l, void *y, const void *x, int is_sine)
{
    const size_t n = l->n;
    const double *edges = l->job->relative->edges;
    memcpy(AT(l->a, is_sine), x, facc_lane_length(l->job, 0) * l->scalar);
    reverse(l, AT(l->a, n + 1), AT(l->a, 1), n - 1, is_sine ? -1 : 1);
    for (size_t end = 0; end <= n; end += n)
        facc_store(l->a, end, l->scalar, is_sine ? 0 : 2 * edges[0] * facc_load(l->a, end, l->scalar));
    a_to_b(l, -1, 1);
    l->passes->stride(y, 1, AT(l->b, 3 * is_sine), 2, facc_lane_length(l->job, 1), l->job->scale * (is_sine ? -0.5 : 0.5));
    for (size_t end = 0; end <= n && !is_sine; end += n)
        times(l, y, end, edges[1]);
}

static void hartley(line *l, void *y, const void *x)
{
    const size_t n = l->n, inner = (n - 1) / 2;
    const double sign = l->job->sign;
    transform(l, dense(l, x), dense(l, l->b), -1, l->job->scale);
    l->passes->deal(AT(l->a, 1), AT(l->a, n - 1), AT(l->b, 2), inner, 1);
    l->passes->mix(AT(y, 1), AT(l->a, 1), AT(l->a, n - 1), inner, 1, -sign);
    l->passes->mix(AT(y, n - inner), AT(l->a, n - inner), AT(l->a, inner), inner, sign, 1);
    memcpy(y, l->b, l->scalar);
    memcpy(AT(y, n / 2), AT(l->b, n), (1 - n % 2) * l->scalar);
}

static void real(line *l, void *y, const void *x)
{
    const size_t n = l->n, half = n / 2;
    const facc_kin kin = l->job->relative->kin;
    switch (kin) {
    case FACC_DFT: transform(l, (facc_array){x, l->job->input.im, 1, l->scalar, FACC_NATURAL}, l->job->output, l->job->sign, l->job->scale); break;
    case FACC_HARTLEY: hartley(l, y, x); break;
    case FACC_DCT1: case FACC_DST1: type1(l, y, x, kin == FACC_DST1); break;
    case FACC_DCT2: type2(l, y, x, 1); break;
    case FACC_DCT3: type3(l, y, x, 1); break;
    case FACC_DCT4: type4(l, y, x, 1); break;
    case FACC_DST2: type2(l, l->c, x, -1), reverse(l, y, l->c, n, 1); break;
    case FACC_DST3: reverse(l, l->c, x, n, 1), type3(l, y, l->c, -1); break;
    case FACC_DST4: type4(l, l->c, x, -1), reverse(l, y, l->c, n, 1); break;
    case FACC_ROTATED_DST2:
        type2(l, l->c, x, -1);
        memcpy(y, l->c, l->scalar);
        reverse(l, AT(y, 1), AT(l->c, 1), n - 1, 1);
        break;
    case FACC_ROTATED_DST3:
        memcpy(l->c, x, l->scalar);
        reverse(l, AT(l->c, 1), AT(x, 1), n - 1, 1);
        type3(l, y, l->c, -1);
        break;
    case FACC_MDCT:
        l->passes->mix(l->c, AT(x, 3 * half), AT(x, 3 * half - 1), half, -1, -1);
        l->passes->mix(AT(l->c, half), x, AT(x, n - 1), half, 1, -1);
        type4(l, y, l->c, 1);
        break;
    case FACC_IMDCT:
        type4(l, l->c, x, 1);
        memcpy(y, AT(l->c, half), half * l->scalar);
        reverse(l, AT(y, half), l->c, n, -1);
        l->passes->mix(AT(y, 3 * half), l->c, AT(l->c, n - 1), half, -1, 0);
    }
}

static int real_line(line *l)
{
    const facc_dft *job = l->job;
    const size_t given = facc_lane_length(job, 0), taken = facc_lane_length(job, 1);
    const int gives_spectrum = job->packing && job->sign < 0, narrows = l->wide_output && !gives_spectrum;
    const void *x = job->input.re;
    void *y = narrows ? l->wide_output : (void *)job->output.re;
    if (job->packing && job->sign > 0) {
        /* Only the DFT knows which numbers of a spectrum count. */
        facc_dft inverse = *job;
        if (narrows)
            inverse.output = dense(l, y);
        if (!facc_line(&inverse, l->scalar, l->plan, l->work, 0))
            return 0;
    } else {
        if (l->wide_input) {
            facc_convert(l->passes, l->wide_input, 1, FACC_F64, x, 1, job->input.scalar, given, 1);
            x = l->wide_input;
        }
        const uint32_t most = l->passes->peak(x, given / 2), last = l->passes->peak(AT(x, given - 2), 1);
        if (!facc_in_range(most > last ? most : last, l->scalar, job->range))
            return 0;
        if (job->window && job->relative->window_side == 0)
            l->passes->weigh(l->b, x, l->window, given, 1), x = l->b;
        real(l, y, x);
    }
    if (job->window && job->relative->window_side == 1)
        l->passes->weigh(y, y, l->window, taken, 1);
    if (narrows)
        facc_convert(l->passes, job->output.re, 1, job->output.scalar, y, 1, FACC_F64, taken, 1);
    return 1;
}

/* The input with no gaps, which is in `room` if it has any. */
static const void *gathered(const line *l, void *room, size_t count)
{
    const facc_array *input = &l->job->input;
    if (input->step == 1)
        return input->re;
    l->passes->stride(room, 1, input->re, (ptrdiff_t)input->step, count, 1);
    return room;
}

static int low_mdct(line *l)
{
    const facc_dft *job = l->job;
    const size_t n = l->n, given = n + (size_t)job->overlap, zeros = (n - (size_t)job->overlap) / 2;
    const void *x = gathered(l, l->a, given);
    if (!facc_in_range(l->passes->peak(x, given / 2), l->scalar, job->range))
        return 0;

    memset(l->b, 0, zeros * l->scalar);
    l->passes->weigh(AT(l->b, zeros), x, l->window, given, 1);
    memset(AT(l->b, zeros + given), 0, zeros * l->scalar);
    real(l, job->output.step == 1 ? (void *)job->output.re : l->c, l->b);
    if (job->output.step != 1)
        l->passes->stride((void *)job->output.re, (ptrdiff_t)job->output.step, l->c, 1, n, 1);
    return 1;
}

static int low_imdct(line *l)
{
    const facc_dft *job = l->job;
    const size_t n = l->n, overlap = (size_t)job->overlap, carried = overlap / 2;
    const void *x = gathered(l, l->b, n);
    void *y = (void *)job->output.re;
    /* The carry and its mirror image wait behind the room that the transform needs in `c`. */
    char *carry = AT(l->c, n);
    memcpy(carry, y, carried * l->scalar);
    reverse(l, AT(carry, carried), y, carried, 1);
    if (!facc_in_range(l->passes->peak(x, n / 2), l->scalar, job->range) ||
        !facc_in_range(l->passes->peak(carry, carried), l->scalar, job->range))
        return 0;

    type4(l, l->c, x, 1);
    memcpy(l->b, AT(l->c, n - carried), carried * l->scalar);
    reverse(l, AT(l->b, carried), l->c, n, -1);
    l->passes->weigh(AT(y, overlap), AT(l->b, overlap), AT(l->window, overlap), n - carried, 1);
    l->passes->weigh(l->b, l->b, l->window, overlap, 1);
    l->passes->weigh(carry, carry, l->window, overlap, 1);
    l->passes->mix(y, l->b, AT(carry, overlap - 1), overlap, 1, 1 / facc_load(l->window, n + carried - 1, l->scalar));
    return 1;
}

static int complex_line(line *l)
{
    const facc_dft *job = l->job;
    const int *shifts = job->relative->shifts, side = job->window ? job->relative->window_side : -1;
    if (!facc_in_range(l->passes->gather(l->a, &job->input, l->n), l->scalar, job->range))
        return 0;
    if (side == 0)
        l->passes->weigh(l->a, l->a, l->window, l->n, 2);
    if (shifts[1])
        l->passes->turn(l->a, l->a, factors(l, WHOLES), l->n, job->sign * shifts[1], 1, 1);
    if (side != 1 && !shifts[0])
        return transform(l, dense(l, l->a), job->output, job->sign, job->scale), 1;
    a_to_b(l, job->sign, 1);
    if (shifts[0])
        l->passes->turn(l->b, l->b, factors(l, WHOLES), l->n, job->sign * shifts[0], 1, 1);
    if (side == 1)
        l->passes->weigh(l->b, l->b, l->window, l->n, 2);
    l->passes->scatter(&job->output, l->b, l->n, job->scale);
    return 1;
}

int facc_run_relative(const facc_dft *job)
{
    const facc_kin kin = job->relative->kin;
    const int is_halved = kin == FACC_MDCT || kin == FACC_IMDCT || kin == FACC_DCT4 || kin == FACC_DST4;
    const int is_doubled = kin == FACC_DCT1 || kin == FACC_DST1;
    const size_t n = job->n;
    const facc_scalar scalar = facc_working(job);
    line l = {.job = job, .passes = facc_passes_for(scalar), .scalar = scalar, .n = n, .window = job->window};
    l.inner = (facc_dft){.n = is_halved ? n / 2 : n << is_doubled, .range = FACC_ANY_RANGE, .library = job->library};
    l.inner.packing = kin == FACC_DFT ? job->packing : is_halved ? NULL : &as_pairs[l.inner.n % 2];
    if (job->overlap && (job->precise || (size_t)job->overlap > n))
        return 0;
    if (n < 4 || (is_halved && n % 2) || !(l.plan = facc_line_plan(&l.inner, l.scalar)))
        return 0;
    if (kin == FACC_DFT ? job->relative->shifts[0] || job->relative->shifts[1] : kin != FACC_HARTLEY && !is_doubled) {
        const facc_plan *turns = facc_plan_for(job->library, n, l.scalar + FACC_TURNS);
        if (!turns)
            return 0;
        l.turns = turns->untangling;
    }
    const size_t own = facc_round_up(l.plan->scratch_bytes), room = facc_room(n + 1, l.scalar);
    const int widens = job->precise && (job->input.scalar != FACC_F64 || job->output.scalar != FACC_F64);
    if (!(l.work = facc_claim(own + (widens ? 6 : 3) * room + 64)))
        return 0;
    l.a = l.work + own, l.b = l.a + room, l.c = l.b + room;
    if (widens)
        l.wide_input = l.c + room, l.wide_output = l.c + 2 * room;
    if (widens && job->window) {
        double *weights = (double *)(l.c + 3 * room);
        l.passes->widen(weights, 1, job->window, 1, facc_lane_length(job, job->relative->window_side), 1);
        l.window = weights;
    }
    if (job->overlap)
        return facc_unclaim(l.work, kin == FACC_MDCT ? low_mdct(&l) : low_imdct(&l));
    return facc_unclaim(l.work, kin == FACC_DFT && !job->packing ? complex_line(&l) : real_line(&l));
}
