/* FFTW's planners. The basic ones are cases of the advanced ones, and those of the guru's, which gives a `shape`. */
#include "fftw3.h"
#include "precision.h"

#include "execute.inc"

/* With no more points than this in all, no count of work overflows. */
#define MOST_POINTS (PTRDIFF_MAX / 64)

/* What is the same for all three interfaces. */
typedef struct {
    line_kind kind;             /* of the rows of a DFT, or R2HC for any r2r */
    const fftw_r2r_kind *kinds; /* of each dimension of an r2r */
    void *in, *out;
    unsigned flags;
} problem;

/* A length, and its steps in elements. */
typedef struct { ptrdiff_t n, in, out; } extent;

static void add_axis(shape *s, const problem *p, extent along, line_kind kind)
{
    s->axes[s->count++] = (axis){along.n, along.in * input_width(p->kind), along.out * output_width(p->kind), kind, NULL};
}

static line_kind kind_along(const problem *p, int dimension, int rank)
{
    if (p->kinds)
        return (line_kind)p->kinds[dimension];
    if (dimension == rank - 1)
        return p->kind;
    return sign_of(p->kind) < 0 ? FORWARD : BACKWARD;
}

static int is_valid(const shape *s, const problem *p)
{
    ptrdiff_t points = 1;
    for (int index = 0; index < s->count; index++) {
        const axis *along = s->axes + index;
        const ptrdiff_t least = index < s->loops ? 0 : along->kind == REDFT00 ? 2 : 1;
        if (along->n < least || along->n > MOST_POINTS / points || (p->kinds && (unsigned)along->kind > RODFT11))
            return 0;
        points *= along->n ? along->n : 1;
    }
    return 1;
}

/* `extents` has those of the loops, and then those of the transform. */
static FFTW(plan) plan_extents(const problem *p, const extent *extents, int loops, int rank)
{
    shape s = {.keeps_input = (p->flags & FFTW_PRESERVE_INPUT) != 0};
    for (int index = 0; index < loops; index++)
        if (extents[index].n != 1)
            add_axis(&s, p, extents[index], p->kind);
    s.loops = s.count;

    for (int dimension = 0; dimension < rank; dimension++)
        add_axis(&s, p, extents[loops + dimension], kind_along(p, dimension, rank));
    /* A transform of no dimensions is a copy, as is one of a single point. */
    if (rank == 0)
        add_axis(&s, p, (extent){1, 1, 1}, p->kind);

    return is_valid(&s, p) && !(p->flags & FFTW_WISDOM_ONLY) ? plan_for(&s, p->in, p->out) : NULL;
}

static int fits_in_shape(int loops, int rank) { return loops >= 0 && rank >= 0 && loops <= MOST_AXES - (rank ? rank : 1); }

static FFTW(plan) plan_guru(const problem *p, FACC_FFTW_GURU)
{
    if (!fits_in_shape(howmany_rank, rank))
        return NULL;

    extent extents[MOST_AXES];
    for (int index = 0; index < howmany_rank + rank; index++) {
        const fftw_iodim *given = index < howmany_rank ? &howmany_dims[index] : &dims[index - howmany_rank];
        extents[index] = (extent){given->n, given->is, given->os};
    }
    return plan_extents(p, extents, howmany_rank, rank);
}

/* One array of the advanced interface. */
typedef struct { const int *embedding; int stride, distance; } layout;

/* How many elements an array has in one dimension. By default, real rows in place have room for their bins. */
static ptrdiff_t room_in(const problem *p, layout array, int holds_bins, const int *n, int dimension, int rank)
{
    if (array.embedding)
        return array.embedding[dimension];
    if (dimension < rank - 1 || p->kind < TO_BINS)
        return n[dimension];

    const ptrdiff_t bins = n[dimension] / 2 + 1;
    return holds_bins ? bins : p->in == p->out ? 2 * bins : n[dimension];
}

static FFTW(plan) plan_many(const problem *p, int rank, const int *n, int howmany, layout input, layout output)
{
    if (!fits_in_shape(1, rank))
        return NULL;

    extent extents[MOST_AXES] = {{howmany, input.distance, output.distance}};
    ptrdiff_t in = input.stride, out = output.stride;
    for (int dimension = rank - 1; dimension >= 0; dimension--) {
        extents[1 + dimension] = (extent){n[dimension], in, out};
        if (dimension > 0) {
            in *= room_in(p, input, p->kind == TO_SAMPLES, n, dimension, rank);
            out *= room_in(p, output, p->kind == TO_BINS, n, dimension, rank);
        }
    }
    return plan_extents(p, extents, 1, rank);
}

#define PROBLEM(kind, kinds) &(const problem){kind, kinds, in, out, flags}
#define DFT PROBLEM(sign == FFTW_FORWARD ? FORWARD : BACKWARD, NULL)
#define R2C PROBLEM(TO_BINS, NULL)
#define C2R PROBLEM(TO_SAMPLES, NULL)
#define R2R(kinds) PROBLEM(R2HC, (kinds))

#define GURU(problem) plan_guru(problem, rank, dims, howmany_rank, howmany_dims)
#define MANY(problem) plan_many(problem, rank, n, howmany, (layout){inembed, istride, idist}, (layout){onembed, ostride, odist})
#define BASIC(problem, rank, ...) plan_many(problem, rank, __VA_ARGS__, 1, (layout){NULL, 1, 0}, (layout){NULL, 1, 0})

typedef FFTW(complex) pair;
typedef fftw_r2r_kind r2r_kind;

FFTW(plan) FFTW(plan_dft_1d)(int n, pair *in, pair *out, int sign, unsigned flags) { return BASIC(DFT, 1, &n); }
FFTW(plan) FFTW(plan_dft_2d)(int n0, int n1, pair *in, pair *out, int sign, unsigned flags) { return BASIC(DFT, 2, (int[]){n0, n1}); }
FFTW(plan) FFTW(plan_dft_3d)(int n0, int n1, int n2, pair *in, pair *out, int sign, unsigned flags) { return BASIC(DFT, 3, (int[]){n0, n1, n2}); }
FFTW(plan) FFTW(plan_dft)(int rank, const int *n, pair *in, pair *out, int sign, unsigned flags) { return BASIC(DFT, rank, n); }
FFTW(plan) FFTW(plan_many_dft)(FACC_FFTW_MANY(pair, pair), int sign, unsigned flags) { return MANY(DFT); }
FFTW(plan) FFTW(plan_guru_dft)(FACC_FFTW_GURU, pair *in, pair *out, int sign, unsigned flags) { return GURU(DFT); }

FFTW(plan) FFTW(plan_dft_r2c_1d)(int n, number *in, pair *out, unsigned flags) { return BASIC(R2C, 1, &n); }
FFTW(plan) FFTW(plan_dft_r2c_2d)(int n0, int n1, number *in, pair *out, unsigned flags) { return BASIC(R2C, 2, (int[]){n0, n1}); }
FFTW(plan) FFTW(plan_dft_r2c_3d)(int n0, int n1, int n2, number *in, pair *out, unsigned flags) { return BASIC(R2C, 3, (int[]){n0, n1, n2}); }
FFTW(plan) FFTW(plan_dft_r2c)(int rank, const int *n, number *in, pair *out, unsigned flags) { return BASIC(R2C, rank, n); }
FFTW(plan) FFTW(plan_many_dft_r2c)(FACC_FFTW_MANY(number, pair), unsigned flags) { return MANY(R2C); }
FFTW(plan) FFTW(plan_guru_dft_r2c)(FACC_FFTW_GURU, number *in, pair *out, unsigned flags) { return GURU(R2C); }

FFTW(plan) FFTW(plan_dft_c2r_1d)(int n, pair *in, number *out, unsigned flags) { return BASIC(C2R, 1, &n); }
FFTW(plan) FFTW(plan_dft_c2r_2d)(int n0, int n1, pair *in, number *out, unsigned flags) { return BASIC(C2R, 2, (int[]){n0, n1}); }
FFTW(plan) FFTW(plan_dft_c2r_3d)(int n0, int n1, int n2, pair *in, number *out, unsigned flags) { return BASIC(C2R, 3, (int[]){n0, n1, n2}); }
FFTW(plan) FFTW(plan_dft_c2r)(int rank, const int *n, pair *in, number *out, unsigned flags) { return BASIC(C2R, rank, n); }
FFTW(plan) FFTW(plan_many_dft_c2r)(FACC_FFTW_MANY(pair, number), unsigned flags) { return MANY(C2R); }
FFTW(plan) FFTW(plan_guru_dft_c2r)(FACC_FFTW_GURU, pair *in, number *out, unsigned flags) { return GURU(C2R); }

FFTW(plan) FFTW(plan_r2r_1d)(int n, number *in, number *out, r2r_kind kind, unsigned flags) { return BASIC(R2R(&kind), 1, &n); }
FFTW(plan) FFTW(plan_r2r)(int rank, const int *n, number *in, number *out, const r2r_kind *kind, unsigned flags) { return BASIC(R2R(kind), rank, n); }
FFTW(plan) FFTW(plan_many_r2r)(FACC_FFTW_MANY(number, number), const r2r_kind *kind, unsigned flags) { return MANY(R2R(kind)); }
FFTW(plan) FFTW(plan_guru_r2r)(FACC_FFTW_GURU, number *in, number *out, const r2r_kind *kind, unsigned flags) { return GURU(R2R(kind)); }

FFTW(plan) FFTW(plan_r2r_2d)(int n0, int n1, number *in, number *out, r2r_kind kind0, r2r_kind kind1, unsigned flags)
{
    return FFTW(plan_r2r)(2, (int[]){n0, n1}, in, out, (r2r_kind[]){kind0, kind1}, flags);
}

FFTW(plan) FFTW(plan_r2r_3d)(int n0, int n1, int n2, number *in, number *out, r2r_kind kind0, r2r_kind kind1, r2r_kind kind2, unsigned flags)
{
    return FFTW(plan_r2r)(3, (int[]){n0, n1, n2}, in, out, (r2r_kind[]){kind0, kind1, kind2}, flags);
}

/* Nothing is measured, so there is no wisdom to keep or to take in. A plan runs on its caller's thread, and any thread
   may plan. The plans outlive a cleanup. */
void FFTW(cleanup)(void) {}
void FFTW(set_timelimit)(double seconds) { (void)seconds; }
void FFTW(forget_wisdom)(void) {}
int FFTW(import_system_wisdom)(void) { return 0; }
int FFTW(import_wisdom_from_file)(FILE *file) { return (void)file, 0; }
int FFTW(import_wisdom_from_filename)(const char *name) { return (void)name, 0; }
int FFTW(import_wisdom_from_string)(const char *text) { return (void)text, 0; }
void FFTW(export_wisdom_to_file)(FILE *file) { (void)file; }
int FFTW(export_wisdom_to_filename)(const char *name) { return (void)name, 0; }
int FFTW(init_threads)(void) { return 1; }
void FFTW(plan_with_nthreads)(int count) { (void)count; }
void FFTW(make_planner_thread_safe)(void) {}
void FFTW(cleanup_threads)(void) {}

int FFTW(alignment_of)(number *array) { return (int)((uintptr_t)array % 16); }
