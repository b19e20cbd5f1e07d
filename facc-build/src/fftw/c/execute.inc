/* A plan's life: it is made and rehearsed, it runs, and it is destroyed. */
#include <stdint.h>
#include <stdlib.h>

#include "shapes.inc"

/* Work up to this size is on the stack. A plan that needs more has a block of its own. */
enum { STACK_NUMBERS = 8192 / NUMBER_BYTES };

struct FFTW(plan_s) {
    shape shape;
    number *in, *out;
    int is_one_dense_line;
    size_t work[2]; /* how many numbers it needs out of place, and in place */
    number *block;
    volatile long is_block_taken;
};
typedef struct FFTW(plan_s) plan;

#ifdef _MSC_VER
#include <intrin.h>
#define EXCHANGE(flag, value) _InterlockedExchange(flag, value)
#define NOT_INLINED __declspec(noinline)
#else
#define EXCHANGE(flag, value) __atomic_exchange_n(flag, value, __ATOMIC_ACQ_REL)
#define NOT_INLINED __attribute__((noinline))
#endif

#ifdef FACC_BARE

/* These take nothing from the C library, so a program has a heap only if it uses one itself. */
#pragma weak malloc
#pragma weak free
static void *allocate(size_t bytes) { return malloc && free ? malloc(bytes) : NULL; }
#define give_up __builtin_trap

enum { MOST_PLANS = 16 };
static plan plans[MOST_PLANS];

static plan *new_plan(void)
{
    for (int index = 0; index < MOST_PLANS; index++)
        if (plans[index].shape.count == 0)
            return plans + index;
    return NULL;
}

static void forget_plan(plan *p) { p->shape.count = 0; }

#define add_matrix(line) ((void)0)

#else

#define allocate malloc
#define give_up abort
static plan *new_plan(void) { return malloc(sizeof(plan)); }

static void forget_plan(plan *p)
{
    for (int index = 0; index < p->shape.count; index++)
        free((number *)p->shape.axes[index].matrix);
    free(p);
}

/* Row j of a short line's matrix is the transform of an impulse at j. Without memory for it, the line runs as any other. */
static void add_matrix(axis *line)
{
    number *matrix = line->kind <= RODFT11 && line->n <= MATRIX_SIDE ? calloc(MATRIX_SIDE * MATRIX_SIDE, sizeof(number)) : NULL;
    for (ptrdiff_t j = 0; matrix && j < line->n; j++) {
        number *row = matrix + j * MATRIX_SIDE, work[STACK_NUMBERS];
        row[j] = 1;
        dense_line(line->kind, (size_t)line->n, row, row, work);
    }
    line->matrix = matrix;
}

#endif

static number *allocate_numbers(size_t count) { return count <= SIZE_MAX / sizeof(number) ? allocate(count * sizeof(number)) : NULL; }

static NOT_INLINED int run_on_stack(const plan *p, number *in, number *out)
{
#ifdef FACC_BARE
    number work[p->work[in == out]];
#else
    number work[STACK_NUMBERS];
#endif
    return run_shape(&p->shape, in, out, work);
}

/* Several threads may run one plan. One of them gets its block, and the others allocate. */
static NOT_INLINED int run_on_heap(plan *p, number *in, number *out)
{
    const size_t numbers = p->work[in == out];
    if (numbers <= p->work[p->in == p->out] && !EXCHANGE(&p->is_block_taken, 1)) {
        const int is_fast = run_shape(&p->shape, in, out, p->block);
        EXCHANGE(&p->is_block_taken, 0);
        return is_fast;
    }

    /* A transform has no way to report a failure. FFTW ends the program here too. */
    number *work = allocate_numbers(numbers);
    if (!work)
        give_up();
    const int is_fast = run_shape(&p->shape, in, out, work);
    free(work);
    return is_fast;
}

#ifdef HAS_RUNTIME
FACC_COUNTER(calls, LIBRARY_NAME, EXECUTE_NAME);
#else
#define FACC_COUNT(counter, is_fast) ((void)0)
#endif

static void run_plan(plan *p, number *in, number *out)
{
    const axis *line = p->shape.axes;
    int is_fast = p->is_one_dense_line && line_on_back_end(line->kind, (size_t)line->n, in, out);
    if (!is_fast)
        is_fast = p->work[in == out] <= STACK_NUMBERS ? run_on_stack(p, in, out) : run_on_heap(p, in, out);
    FACC_COUNT(calls, is_fast);
    (void)is_fast;
}

#if (defined HAS_RUNTIME || defined HAS_ENGINE) && !defined FACC_BARE

void facc2_begin_rehearsal(void);
int facc2_end_rehearsal(void);

/* More repeats than this prepare nothing new. */
enum { MOST_REHEARSED_REPEATS = 16 };

/* How many numbers the arrays of a shape reach, at most, on either side of their start. */
static size_t reach_of(const shape *s)
{
    size_t reach = 2;
    for (const axis *along = s->axes; along <= row_of(s); along++) {
        const size_t in = (size_t)(along->in < 0 ? -along->in : along->in), out = (size_t)(along->out < 0 ? -along->out : along->out);
        reach += (size_t)(along->n - 1) * (in > out ? in : out);
    }
    return reach;
}

static int goes_backwards(const shape *s)
{
    for (const axis *along = s->axes; along <= row_of(s); along++)
        if (along->in < 0 || along->out < 0)
            return 1;
    return 0;
}

/* Runs the plan once on silence of its own, so that its first use has nothing to plan or allocate. */
static void rehearse(const plan *p)
{
    plan copy = *p;
    for (axis *loop = copy.shape.axes; loop < copy.shape.axes + copy.shape.loops; loop++)
        loop->n = loop->n < MOST_REHEARSED_REPEATS ? loop->n : MOST_REHEARSED_REPEATS;

    const size_t reach = reach_of(&copy.shape), before = goes_backwards(&copy.shape) ? reach : 0;
    number *silence = calloc(before + reach, (p->in == p->out ? 1 : 2) * sizeof(number));
    if (!silence)
        return;

    number *in = silence + before, *out = p->in == p->out ? in : in + reach + before;
    facc2_begin_rehearsal();
    run_plan(&copy, in, out);
    facc2_end_rehearsal();
    free(silence);
}

#else
#define rehearse(p) ((void)0)
#endif

static plan *plan_for(const shape *s, number *in, number *out)
{
    const plan made = {*s, in, out, 0, {shape_work(s, 0), shape_work(s, 1)}, NULL, 0};
    plan *p = new_plan();
    if (!p)
        return NULL;

    *p = made;
    if (p->work[in == out] > STACK_NUMBERS && !(p->block = allocate_numbers(p->work[in == out]))) {
        forget_plan(p);
        return NULL;
    }

    for (int index = s->loops; index < s->count; index++)
        add_matrix(&p->shape.axes[index]);
    p->is_one_dense_line = s->count == 1 && is_dense(s->axes) && !p->shape.axes->matrix;
    rehearse(p);
    return p;
}

void FFTW(destroy_plan)(FFTW(plan) p)
{
    if (!p)
        return;
    if (p->block)
        free(p->block);
    forget_plan(p);
}

void FFTW(execute)(const FFTW(plan) p) { run_plan(p, p->in, p->out); }
void FFTW(execute_dft)(const FFTW(plan) p, FFTW(complex) *in, FFTW(complex) *out) { run_plan(p, (number *)in, (number *)out); }
void FFTW(execute_dft_r2c)(const FFTW(plan) p, number *in, FFTW(complex) *out) { run_plan(p, in, (number *)out); }
void FFTW(execute_dft_c2r)(const FFTW(plan) p, FFTW(complex) *in, number *out) { run_plan(p, (number *)in, out); }
void FFTW(execute_r2r)(const FFTW(plan) p, number *in, number *out) { run_plan(p, in, out); }
