/* Batches, grids and volumes of many shapes against the definition, on each width of vector. */
#include <complex.h>
#include <sys/wait.h>

#include "support.h"
#ifdef HAS_NATIVE
#include "facc_native.h"
#endif

enum { MOST_NUMBERS = 1 << 16, MARK = 7 };

/* A batch has no planes. As columns, each of its rows lies across the table. */
typedef struct { size_t n, rows, planes; int as_columns; } shape;

static facc_scalar scalar;
static double input[MOST_NUMBERS], apart[MOST_NUMBERS];
static double complex wanted[MOST_NUMBERS / 2];

static unsigned below(unsigned bound)
{
    static unsigned long long state = 1;
    return (unsigned)((state = state * 6364136223846793005u + 1442695040888963407u) >> 33) % bound;
}

static double get(const void *array, size_t at) { return scalar == FACC_F32 ? ((const float *)array)[at] : ((const double *)array)[at]; }

static void put(void *array, size_t at, double value)
{
    if (scalar == FACC_F32)
        ((float *)array)[at] = (float)value;
    else
        ((double *)array)[at] = value;
}

/* Transforms each line of `length` numbers that lie `gap` apart. */
static void transform_wanted(size_t count, size_t length, size_t gap, int sign)
{
    static double complex line[1024], roots[1024];
    for (size_t k = 0; k < length; k++)
        roots[k] = cexp(sign * 2 * M_PI * I * (double)k / (double)length);

    for (size_t start = 0; start < count; start++) {
        if (start / gap % length)
            continue;
        for (size_t k = 0; k < length; k++) {
            line[k] = 0;
            for (size_t t = 0; t < length; t++)
                line[k] += wanted[start + t * gap] * roots[k * t % length];
        }
        for (size_t k = 0; k < length; k++)
            wanted[start + k * gap] = line[k];
    }
}

typedef struct { size_t step, pitch, numbers; } spacing;

static spacing space_out(shape s, size_t slack)
{
    const size_t far = 2 * (s.as_columns ? s.rows : s.n) + slack;
    return s.as_columns ? (spacing){far, 2, far * s.n} : (spacing){2, far, far * s.rows};
}

static size_t place(shape s, spacing in, size_t index) { return index / s.n * in.pitch + index % s.n * in.step; }

static int is_marked(const void *array, size_t numbers)
{
    for (size_t at = 0; at < numbers; at++)
        if (get(array, at) != MARK)
            return 0;
    return 1;
}

static void fill_input(shape s, spacing from)
{
    for (size_t index = 0; index < s.n * s.rows; index++) {
        wanted[index] = below(2001) / 1024.0 - 1 + (below(2001) / 1024.0 - 1) * I;
        put(input, place(s, from, index), creal(wanted[index]));
        put(input, place(s, from, index) + 1, cimag(wanted[index]));
    }
}

/* One bad number, or in a batch one row that is too faint, and nothing is written. */
static void check_refusals(shape s, spacing from, const facc_dft *job)
{
    const double bad[] = {NAN, -INFINITY, 1e30};
    fill_input(s, from);
    put(input, place(s, from, below(s.n * s.rows)) + below(2), bad[below(3)]);
    REQUIRE(!facc_run(job));

    fill_input(s, from);
    for (size_t t = 0, row = below(s.rows); t < 2 * s.n; t++)
        put(input, place(s, from, row * s.n + t / 2) + t % 2, 1e-30);
    REQUIRE(s.planes || !facc_run(job));
}

static void check(shape s, int sign)
{
    const int is_in_place = below(2);
    const spacing from = space_out(s, 2 * below(2)), to = is_in_place ? from : space_out(s, 6 * below(2));
    const size_t count = s.n * s.rows, numbers = facc_max(from.numbers, to.numbers) + 64;
    char *const output = (char *)(is_in_place ? input : apart);
    const facc_rows rows = {s.rows, s.planes, {from.pitch, 0, 0}, {to.pitch, 0, 0}};
    const facc_dft job = {.n = s.n, .sign = sign, .range = 80, .scale = below(2) ? 1 : 0.375, .rows = &rows,
                          .input = {input, (char *)input + scalar, from.step, scalar, FACC_NATURAL},
                          .output = {output, output + scalar, to.step, scalar, FACC_NATURAL}};
    REQUIRE(numbers <= MOST_NUMBERS);
    for (size_t at = 0; at < numbers; at++)
        put(input, at, MARK), put(apart, at, MARK);

    check_refusals(s, from, &job);
    REQUIRE(is_marked(apart, numbers));

    fill_input(s, from);
    transform_wanted(count, s.n, 1, sign);
    if (s.planes) {
        transform_wanted(count, s.rows / s.planes, s.n, sign);
        transform_wanted(count, s.planes, count / s.planes, sign);
    }
    REQUIRE(facc_run(&job));

    const double limit = (scalar == FACC_F32 ? 2e-6 : 2e-14) * sqrt((double)count);
    for (size_t index = 0; index < count; index++) {
        const size_t at = place(s, to, index);
        if (!(cabs(get(output, at) + get(output, at + 1) * I - job.scale * wanted[index]) <= limit))
            dprintf(1, "f%d: %zu by %zu in %zu planes, sign %d, at %zu\n", 8 * scalar, s.n, s.rows, s.planes, sign, index), _exit(1);
        put(output, at, MARK), put(output, at + 1, MARK);
    }
    REQUIRE(is_marked(output, numbers));
}

static void check_all_shapes(void)
{
    static const size_t sides[] = {2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 16, 20, 32, 45, 64};
    static const shape others[] = {{12, 1024, 1, 0}, {70, 128, 1, 0}, {128, 70, 0, 1}, {600, 9, 0, 1}, {16, 8 * 6, 6, 0}, {9, 32 * 20, 20, 0}};
    const size_t count = sizeof sides / sizeof *sides;
    for (scalar = FACC_F32; scalar <= FACC_F64; scalar *= 2)
        for (int sign = -1; sign <= 1; sign += 2) {
            for (size_t index = 0; index < count * count; index++) {
                const size_t n = sides[index / count], rows = sides[index % count];
                check((shape){n, rows, 0, 0}, sign);
                check((shape){n, rows, 0, 1}, sign);
                check((shape){n, rows, 1, 0}, sign);
            }
            for (size_t index = 0; index < sizeof others / sizeof *others; index++)
                check(others[index], sign);
        }
}

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
    const int is_native = choose_back_end(arguments);

    /* A size keeps its plan, so each width has a process of its own. */
    for (unsigned bits = 128; bits <= (is_native ? 512u : 128u); bits *= 2) {
        int status;
        if (fork() == 0) {
#ifdef HAS_NATIVE
            facc_set_widest_vectors(bits);
#endif
            check_all_shapes();
            _exit(0);
        }
        REQUIRE(wait(&status) > 0 && status == 0);
    }
}
