/* A precise job on floats must give what the same job gives on doubles, rounded once. */
#include "support.h"

enum { ROOM = 8192, HALF = ROOM / 2 };

/* One side of a job, counted in numbers from the start of its buffer. `im` is negative if there is no second lane. */
typedef struct { int im; size_t step; facc_order order; } layout;

static const layout PAIRS = {1, 2, FACC_NATURAL}, SPLIT = {HALF, 1, FACC_NATURAL}, STRIDED = {1, 6, FACC_NATURAL};
static const layout REVERSED = {1, 2, FACC_BIT_REVERSED}, REALS = {-1, 1, FACC_NATURAL}, SPACED_REALS = {-1, 3, FACC_NATURAL};

static float narrow_in[ROOM], narrow_out[ROOM], narrow_window[ROOM];
static double wide_in[ROOM], wide_out[ROOM], rounded_window[ROOM];
static short whole_in[ROOM];

static facc_array array_of(const void *buffer, facc_scalar scalar, layout l)
{
    return (facc_array){buffer, l.im < 0 ? NULL : (const char *)buffer + l.im * (scalar & 15), l.step, scalar, l.order};
}

/* Whether every number is the wide one but for its rounding to a float. */
static int is_rounded_once(void)
{
    for (size_t i = 0; i < ROOM; i++)
        if (!(fabs(narrow_out[i] - wide_out[i]) <= 6e-8 * fabs(wide_out[i]) + 2e-7))
            return 0;
    return 1;
}

/* Lines of a tenth or less on an offset of 30,000. Returns whether computing in float would have lost them. */
static int check_from(facc_scalar scalar, facc_dft job, layout from, layout to)
{
    for (size_t i = 0; i < ROOM; i++) {
        const int is_unused_slot = job.packing && job.sign > 0 && (i == 1 || i == job.n + 1);
        narrow_in[i] = is_unused_slot ? 0 : 30000 + 0.1f * sinf(0.7f * (float)i);
        whole_in[i] = (short)(30000 + i * i % 3);
        wide_in[i] = scalar == FACC_F32 ? narrow_in[i] : whole_in[i];
        wide_out[i] = narrow_out[i] = -5;
    }
    job.range = 80, job.scale = 0.3;

    facc_dft wide = job;
    wide.input = array_of(wide_in, FACC_F64, from), wide.output = array_of(wide_out, FACC_F64, to);
    wide.window = job.window == narrow_window ? rounded_window : job.window;
    REQUIRE(facc_run(&wide));

    /* A plain job comes first, so that the short way is open for this size. */
    job.input = array_of(scalar == FACC_F32 ? (void *)narrow_in : whole_in, scalar, from), job.output = array_of(narrow_out, FACC_F32, to);
    const int float_loses = facc_run(&job) && !is_rounded_once();
    job.precise = 1;
    REQUIRE(facc_run(&job));
    if (!is_rounded_once())
        printf("n = %zu, sign %d, kin %d\n", job.n, job.sign, job.relative ? (int)job.relative->kin : -1), fflush(stdout);
    REQUIRE(is_rounded_once());
    return float_loses;
}

static void check(facc_dft job, layout from, layout to) { REQUIRE(check_from(FACC_F32, job, from, to)); }

#define BINS {{0, {0, 2}, 2, FACC_INNER, FACC_RE, 1}, {0, {0, 3}, 2, FACC_INNER, FACC_IM, 1}, {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1}, \
              {0, {0, 1}, 0, FACC_FIRST, FACC_IM, 0}, {0, {2, 0}, 0, FACC_LAST, FACC_RE, 1}, {0, {2, 1}, 0, FACC_LAST, FACC_IM, 0}}
static const facc_packing EVEN_BINS = {{2, 2}, 6, BINS}, ODD_BINS = {{2, 2}, 4, BINS};
static const facc_packing HALF_COMPLEX = {{2, 0}, 4, {{0, {0, 1}, 1, FACC_INNER, FACC_RE, 2}, {0, {2, -1}, -1, FACC_INNER, FACC_IM, -2},
                                                      {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1}, {0, {1, 0}, 0, FACC_LAST, FACC_RE, 1}}};

static void check_lines(int sign)
{
    const size_t sizes[] = {64, 97, 480, 1024};
    for (int i = 0; i < 4; i++) {
        check((facc_dft){.n = sizes[i], .sign = sign}, PAIRS, PAIRS);
        check((facc_dft){.n = sizes[i], .sign = sign}, SPLIT, STRIDED);
        check((facc_dft){.n = sizes[i], .sign = sign}, STRIDED, SPLIT);
        check((facc_dft){.n = sizes[i], .sign = sign, .packing = sizes[i] % 2 ? &ODD_BINS : &EVEN_BINS}, REALS, REALS);
    }
    check((facc_dft){.n = 256, .sign = sign}, PAIRS, REVERSED);
    check((facc_dft){.n = 256, .sign = sign}, REVERSED, PAIRS);
    check((facc_dft){.n = 256, .sign = sign, .packing = &EVEN_BINS}, sign < 0 ? SPACED_REALS : REALS, sign < 0 ? REALS : SPACED_REALS);
    check_from(FACC_F32, (facc_dft){.n = 256, .sign = sign, .packing = &HALF_COMPLEX}, REALS, REALS);
}

static void check_rows(int sign)
{
    const facc_rows batch = {3, 0, {300, 0, 0}, {280, 0, 0}}, grid = {12, 1, {100, 0, 0}, {90, 0, 0}}, square = {16, 1, {32, 0, 0}, {32, 0, 0}};
    check((facc_dft){.n = 120, .sign = sign, .rows = &batch}, PAIRS, PAIRS);
    check((facc_dft){.n = 40, .sign = sign, .rows = &grid}, PAIRS, PAIRS);
    check((facc_dft){.n = 40, .sign = sign, .rows = &grid}, SPLIT, SPLIT);
    check((facc_dft){.n = 16, .sign = sign, .rows = &square}, PAIRS, REVERSED);
    const facc_rows volume = {24, 4, {100, 0, 0}, {90, 0, 0}};
    check((facc_dft){.n = 40, .sign = sign, .rows = &volume}, PAIRS, SPLIT);
    if (sign < 0) {
        check((facc_dft){.n = 40, .sign = sign, .rows = &grid, .packing = &EVEN_BINS}, REALS, REALS);
        check((facc_dft){.n = 40, .sign = sign, .rows = &volume, .packing = &EVEN_BINS}, REALS, REALS);
        check((facc_dft){.n = 120, .sign = sign, .rows = &batch, .packing = &EVEN_BINS}, REALS, REALS);
    }
}

static void check_relatives(void)
{
    for (facc_kin kin = FACC_HARTLEY; kin <= FACC_ROTATED_DST3; kin++)
        check((facc_dft){.n = 240, .sign = -1, .relative = &(facc_relative){.kin = kin, .edges = {0.5, 1}}}, REALS, REALS);
    check((facc_dft){.n = 240, .sign = -1, .relative = &(facc_relative){.shifts = {1, 1}}}, PAIRS, SPLIT);

    const void *window = narrow_window;
    const facc_relative before = {.window_side = 0}, after = {.window_side = 1};
    const facc_relative mdct = {.kin = FACC_MDCT}, imdct = {.kin = FACC_IMDCT, .window_side = 1};
    check((facc_dft){.n = 240, .sign = -1, .relative = &before, .window = window}, PAIRS, PAIRS);
    check((facc_dft){.n = 240, .sign = 1, .relative = &after, .window = window}, PAIRS, PAIRS);
    check((facc_dft){.n = 240, .sign = -1, .relative = &before, .window = window, .packing = &EVEN_BINS}, REALS, REALS);
    check((facc_dft){.n = 240, .sign = 1, .relative = &after, .window = window, .packing = &EVEN_BINS}, REALS, REALS);
    check((facc_dft){.n = 240, .sign = -1, .relative = &mdct, .window = window}, REALS, REALS);
    check((facc_dft){.n = 240, .sign = -1, .relative = &imdct, .window = window}, REALS, REALS);
}

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
    choose_back_end(arguments);
    for (size_t i = 0; i < ROOM; i++) {
        rounded_window[i] = narrow_window[i] = (float)(0.54 - 0.46 * cos(2 * M_PI * (double)i / 240));
    }

    for (int sign = -1; sign <= 1; sign += 2) {
        check_lines(sign);
        check_rows(sign);
    }
    check_relatives();
    REQUIRE(check_from(FACC_I16, (facc_dft){.n = 480, .sign = -1}, PAIRS, PAIRS));
    REQUIRE(check_from(FACC_I16, (facc_dft){.n = 480, .sign = -1, .packing = &EVEN_BINS}, SPACED_REALS, REALS));

    /* A sample that is not finite is refused, with nothing written. */
    facc_dft spoilt = in_place(narrow_in, 64, 1);
    spoilt.precise = 1, narrow_in[0] = 7, narrow_in[9] = NAN;
    REQUIRE(!facc_run(&spoilt) && narrow_in[0] == 7);
}
