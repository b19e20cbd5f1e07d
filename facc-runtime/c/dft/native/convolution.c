/* Sizes with a large prime factor, as cyclic convolutions: Rader's for a prime, and Bluestein's for any. */
#include "native.h"

/* A longer filter is transformed in its own precision, which takes far less memory and time. */
enum { MOST_PRECISE = 1 << 14 };

static facc_number times(facc_number a, facc_number b) { return (facc_number){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

/* Stockham's algorithm, one prime at a time. Returns whichever of the two arrays holds the result. */
#define PRECISE_DFT(name, NUMBER) \
    static NUMBER *name(NUMBER *from, NUMBER *to, const NUMBER *roots, size_t n) \
    { \
        for (size_t done = 1, radix = 2; done < n; done *= radix) { \
            while (n / done % radix) \
                radix++; \
            const size_t rest = n / done / radix; \
            for (size_t k = 0, own = 0; k < done * radix; k++, own = own + 1 < done ? own + 1 : 0) \
                for (size_t column = 0; column < rest; column++) { \
                    const NUMBER *part = from + own * radix * rest + column; \
                    NUMBER sum = *part; \
                    for (size_t j = 1, turn = k * rest; j < radix; j++, turn += k * rest) { \
                        const NUMBER x = part[j * rest], root = roots[turn < n ? turn : (turn -= n)]; \
                        sum.re += x.re * root.re - x.im * root.im, sum.im += x.re * root.im + x.im * root.re; \
                    } \
                    to[k * rest + column] = sum; \
                } \
            NUMBER *spare = from; \
            from = to, to = spare; \
        } \
        return from; \
    }
PRECISE_DFT(dft_for_floats, facc_pair)
PRECISE_DFT(dft_for_doubles, facc_number)

static void put_number(void *table, size_t index, facc_scalar scalar, facc_number number)
{
    facc_put(table, 2 * index, scalar, number.re);
    facc_put(table, 2 * index + 1, scalar, number.im);
}

/* Number j of what a plan convolves with. */
typedef facc_number tap_function(const facc_native *plan, size_t j);

static facc_number scaled(facc_number tap, size_t m) { return times(tap, (facc_number){1 / (facc_wide)m, 0}); }

/* Each of these makes the filter, in a type that is wider than its own. `spare` has room for three arrays of that type. */
static void make_filter_of_floats(const facc_native *plan, float *filter, size_t m, tap_function *tap, facc_pair *spare)
{
    for (size_t j = 0; j < m; j++) {
        const facc_number number = tap(plan, j);
        spare[j] = (facc_pair){(double)number.re / (double)m, (double)number.im / (double)m};
    }
    facc_put_roots(spare + 2 * m, m, facc_roots_from(0, 1, m, FACC_F32), FACC_F64);

    const facc_pair *bins = dft_for_floats(spare, spare + m, spare + 2 * m, m);
    for (size_t k = 0; k < m; k++)
        facc_put_pair(filter, 2 * k, 1, FACC_F32, bins[k]);
}

static void make_filter_of_doubles(const facc_native *plan, double *filter, size_t m, tap_function *tap, facc_number *spare)
{
    for (size_t j = 0; j < m; j++)
        spare[j] = scaled(tap(plan, j), m), spare[2 * m + j] = facc_root_of_unity(j, m);

    const facc_number *bins = dft_for_doubles(spare, spare + m, spare + 2 * m, m);
    for (size_t k = 0; k < m; k++)
        put_number(filter, k, FACC_F64, bins[k]);
}

/* Plans the convolution of length m with the numbers that `tap` gives. */
static int plan_cyclic(facc_native *plan, size_t m, tap_function *tap, const facc_allocator *memory)
{
    facc_recipe recipe;
    const facc_scalar scalar = plan->scalar;
    if (!facc_native_estimate(m, scalar, &recipe) || !(plan->cyclic = facc_native_plan(m, scalar, &recipe, memory)))
        return 0;

    const size_t wider = scalar == FACC_F32 ? sizeof(facc_pair) : sizeof(facc_number);
    const size_t bytes = m <= MOST_PRECISE ? 3 * m * wider : plan->cyclic->scratch_bytes;
    void *filter = facc_take(memory, 2 * m * scalar);
    void *spare = filter ? facc_take(memory, bytes) : NULL;
    if (!spare)
        return 0;

    if (m > MOST_PRECISE) {
        for (size_t j = 0; j < m; j++)
            put_number(filter, j, scalar, scaled(tap(plan, j), m));
        facc_native_run(plan->cyclic, -1, filter, filter, spare);
    } else if (scalar == FACC_F32) {
        make_filter_of_floats(plan, filter, m, tap, spare);
    } else {
        make_filter_of_doubles(plan, filter, m, tap, spare);
    }
    memory->resize(memory->context, spare, bytes);

    plan->filter = filter, plan->unit = facc_unit_for(scalar, plan->n < m ? plan->n : m);
    plan->scratch_bytes = 2 * facc_lines(2 * m * scalar) + plan->cyclic->scratch_bytes;
    return 1;
}

/* Two arrays of the convolution's length, and a call that uses the scratch after them. */
typedef struct { char *time, *frequency; facc_call call; } workspace;

FACC_INLINE void divide(workspace *w, const facc_native *plan, facc_scalar scalar, const facc_call *call, facc_window window)
{
    const size_t room = facc_lines(2 * plan->cyclic->n * scalar);
    w->time = call->work, w->frequency = w->time + room;
    facc_start_call(&w->call, scalar, w->frequency + room, window, -1);
}

FACC_INLINE int transform(const facc_native *plan, const void *from, void *to, facc_call *call)
{
    return plan->cyclic->run[FACC_PAIRS][FACC_PAIRS](plan->cyclic, from, to, call);
}

FACC_INLINE void multiply(const facc_native *plan, void *to, const void *from, const void *by, size_t count, const facc_call *call)
{
    facc_pass pass;
    pass.count = count, pass.table = by;
    plan->unit->sets[FACC_SET_OTHERS]->product(&pass, to, (void *)from, NULL, &call->gains);
}

/* The table has the powers of a generator. A second forward transform in place of the inverse reverses the
   result, so that the same powers say where it goes. */
#define RADER(name, REAL, scalar) \
    static int name(const void *state, const void *input, void *output, facc_call *call) \
    { \
        typedef struct { REAL re, im; } pair; \
        const facc_native *plan = state; \
        const size_t m = plan->n - 1; \
        const unsigned *powers = plan->table; \
        const REAL *gains = (const REAL *)&call->gains; \
        workspace w; \
        divide(&w, plan, scalar, call, call->window); \
        pair *time = (pair *)w.time, *bins = (pair *)w.frequency, x = *(const pair *)input; \
        union { pair number; uint32_t bits[4]; } first = {x}; \
        for (size_t j = 0; j < m; j++) \
            time[j] = ((const pair *)input)[powers[j]]; \
        facc_set_gains(&w.call, scalar, gains[1], 1, 1); \
        if (is_too_large(first.bits, scalar, call->window) || !transform(plan, time, bins, &w.call)) \
            return 0; \
        x.im *= gains[1]; \
        *(pair *)output = (pair){gains[2] * (x.re + bins->re), gains[3] * (x.im + bins->im)}; \
        facc_set_gains(&w.call, scalar, 1, 1, 1); \
        multiply(plan, time, bins, plan->filter, m, &w.call); \
        time->re += x.re, time->im += x.im; \
        facc_set_gains(&w.call, scalar, 1, gains[2], gains[3]); \
        w.call.window = facc_window_of(FACC_ANY_RANGE, scalar); \
        transform(plan, time, bins, &w.call); \
        for (size_t k = 0; k < m; k++) \
            ((pair *)output)[powers[k]] = bins[k]; \
        return 1; \
    }

/* Whether either part of a complex number is above the window. */
FACC_INLINE int is_too_large(const uint32_t *bits, facc_scalar scalar, facc_window window)
{
    const union { double one; uint32_t halves[2]; } probe = {1};
    const int upper = probe.halves[1] != 0;
    const uint32_t re = bits[scalar == FACC_F32 ? 0 : upper] << 1 >> 1, im = bits[scalar == FACC_F32 ? 1 : 2 + upper] << 1 >> 1;
    return (int)re > window.most || (int)im > window.most;
}

RADER(rader_f32, float, FACC_F32)
RADER(rader_f64, double, FACC_F64)

static facc_number rader_tap(const facc_native *plan, size_t j)
{
    return facc_root_of_unity(((const unsigned *)plan->table)[j ? plan->n - 1 - j : 0], plan->n);
}

int facc_plan_rader(facc_native *plan, const facc_allocator *memory)
{
    const size_t n = plan->n;
    unsigned *powers = n > 2 && facc_is_prime(n) ? facc_take(memory, (n - 1) * sizeof *powers) : NULL;
    if (!powers)
        return 0;
    for (uint64_t generator = 2, count = 0; count < n - 1; generator++) {
        powers[0] = 1, count = 1;
        for (uint64_t power = generator; power != 1; power = power * generator % n)
            powers[count++] = (unsigned)power;
    }
    plan->table = powers, plan->run[FACC_PAIRS][FACC_PAIRS] = plan->scalar == FACC_F32 ? rader_f32 : rader_f64;
    return plan_cyclic(plan, n - 1, rader_tap, memory);
}

/* The table is the chirp. It moves a sample's parts by less than a factor of two, which the range allows for. */
static int bluestein(const void *state, const void *input, void *output, facc_call *call)
{
    const facc_native *plan = state;
    const facc_scalar scalar = plan->scalar;
    const size_t n = plan->n, m = plan->cyclic->n;
    workspace w;
    divide(&w, plan, scalar, call, facc_narrower(call->window, scalar, 1));
    facc_call gains;
    facc_set_gains(&gains, scalar, facc_gain(call, scalar, 1), 1, 1);
    multiply(plan, w.time, input, plan->table, n, &gains);
    for (char *byte = w.time + 2 * n * scalar, *end = w.time + 2 * m * scalar; byte < end; byte++)
        *byte = 0;
    if (!transform(plan, w.time, w.frequency, &w.call))
        return 0;
    facc_set_gains(&gains, scalar, 1, 1, -1);
    multiply(plan, w.time, w.frequency, plan->filter, m, &gains);
    w.call.window = facc_window_of(FACC_ANY_RANGE, scalar);
    transform(plan, w.time, w.frequency, &w.call);
    facc_set_gains(&gains, scalar, -1, facc_gain(call, scalar, 2), facc_gain(call, scalar, 3));
    multiply(plan, output, w.frequency, plan->table, n, &gains);
    return 1;
}

/* The conjugate of the chirp, as the plan's table has it. */
static facc_number bluestein_tap(const facc_native *plan, size_t j)
{
    const size_t distance = j < plan->n ? j : plan->recipe.length - j;
    if (distance >= plan->n)
        return (facc_number){0, 0};

    const float *singles = (const float *)plan->table + 2 * distance;
    const double *doubles = (const double *)plan->table + 2 * distance;
    return plan->scalar == FACC_F32 ? (facc_number){singles[0], -singles[1]} : (facc_number){doubles[0], -doubles[1]};
}

int facc_plan_bluestein(facc_native *plan, const facc_allocator *memory)
{
    void *table = plan->recipe.length >= 2 * plan->n - 1 ? facc_take(memory, 2 * plan->n * plan->scalar) : NULL;
    /* The second half of the chirp mirrors the first, and is negated if n is odd. */
    for (size_t k = 0; table && 2 * k <= plan->n; k++) {
        const facc_number chirp = facc_root_of_unity((uint64_t)k * k, 2 * plan->n);
        put_number(table, k, plan->scalar, chirp);
        if (k > 0)
            put_number(table, plan->n - k, plan->scalar, plan->n % 2 ? (facc_number){-chirp.re, -chirp.im} : chirp);
    }
    plan->table = table, plan->run[FACC_PAIRS][FACC_PAIRS] = bluestein;
    return table && plan_cyclic(plan, plan->recipe.length, bluestein_tap, memory);
}
