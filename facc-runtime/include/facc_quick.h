/* The short way from an adapter to FACC's own kernels, which take the caller's arrays as they are.
   Part of facc.h. All that it asks of a job is known when the adapter is compiled, but for the size.
   No pointer into a job may be chosen by a condition: gcc would then keep the job in memory. */

#ifdef FACC_GNU
#define FACC_UNROLLED _Pragma("GCC unroll 8")
#define FACC_LIKELY(condition) __builtin_expect(!!(condition), 1)
#else
#define FACC_UNROLLED
#define FACC_LIKELY(condition) (condition)
#endif

typedef enum { FACC_PAIRS, FACC_SPLIT, FACC_REVERSED, FACC_LAYOUTS } facc_layout;

/* A spectrum's real and imaginary parts may also run in opposite directions. */
enum { FACC_OPPOSED = FACC_REVERSED };

/* A range that lets every sample, and any number in an unused slot, pass. */
enum { FACC_ANY_RANGE = 1024, FACC_FORMS = 64, FACC_QUICK_SLOTS = 256 };

/* The peaks that are certainly in range, as the upper 32 bits of a magnitude. Silence is not: a tiny number looks like it.

   Some kernels sum the squares of the samples instead, which is quicker. Such an *energy* lies between the square of the
   peak and 2^26 times that. Its bounds also keep clear of overflow and underflow, so they leave out the ends of the range. */
typedef struct { int least, most, least_energy, most_energy; } facc_window;

FACC_INLINE facc_window facc_window_of(int range, facc_scalar scalar)
{
    const int bias = scalar == FACC_F32 ? 127 : 1023, shift = scalar == FACC_F32 ? 23 : 20, bits = range < bias ? range : bias - 1;
    const int below = 2 * bits - 26 < bias - 7 ? 2 * bits - 26 : bias - 7, above = 2 * bits - 1 < bias ? 2 * bits - 1 : bias;
    if (range == FACC_ANY_RANGE)
        return (facc_window){0, 0x7FFFFFFF, 0, 0x7FFFFFFF};
    return (facc_window){(bias - bits) << shift, ((bias + bits) << shift) - 1, (bias - below) << shift, ((bias + above) << shift) - 1};
}

/* A kernel only computes forward transforms. `gains` multiply the input's real and imaginary parts, and then
   the output's: the first is one, and the second and the fourth are negative for an inverse. */
typedef struct {
    union { float f32[4]; double f64[4]; } gains;
    const void *input_im;
    void *output_im, *work;
    facc_window window;
    unsigned form;
    double ends[2]; /* of a real transform: bin 0 and bin n / 2 */
} facc_call;

/* Returns 0, with nothing written, unless the samples are certainly in range. */
typedef int (*facc_fused)(const void *state, const void *input, void *output, facc_call *call);

/* The kernels of one size and precision, by form of call. Each takes this struct as its state.
   For real data the first takes every form. */
typedef struct {
    size_t key;
    facc_fused kernels[FACC_FORMS];
} facc_quick;

/* The kernels and tuned plans that one library was verified with. No other library runs them. */
struct facc_library {
#ifndef FACC_BARE
    const facc_quick *quick[FACC_QUICK_SLOTS]; /* the plans that it last used, by a hash of their key */
    facc_library *next;                        /* in the list of all libraries */
    int listing;
#endif
    const struct facc_preference *preferences;
    size_t count;
};

/* The build names a library's own in FACC_KERNELS. All that bring none share the common one. */
#ifndef FACC_KERNELS
#define FACC_KERNELS facc_common_library
#endif
extern facc_library facc_common_library, FACC_KERNELS;

/* Added to a scalar, they ask for a plan for real samples, or for one that reads or writes bit-reversed order. */
enum { FACC_REAL = 1, FACC_REVERSING = 2 };

FACC_INLINE unsigned facc_kind(const facc_dft *job, facc_scalar scalar)
{
    return scalar + (job->packing ? FACC_REAL : facc_reverses(job) ? FACC_REVERSING : 0);
}

FACC_INLINE size_t facc_quick_key(size_t n, unsigned kind) { return 16 * n + kind; }
FACC_INLINE size_t facc_quick_slot(size_t key) { return ((unsigned)key * 0x9E3779B1u & 0xFFFFFFFFu) >> 24; }

FACC_INLINE unsigned facc_form(facc_layout input, facc_layout output, int sign, double scale)
{
    return (unsigned)input | (unsigned)output << 2 | (sign > 0 ? 16u : 0) | (scale != 1 ? 32u : 0);
}

/* Kernels load a pair of gains at once, which would stall if it had been stored in halves. */
FACC_INLINE void facc_set_gains(facc_call *call, facc_scalar scalar, double input_im, double output_re, double output_im)
{
#ifdef FACC_GNU
    typedef float four __attribute__((vector_size(16), aligned(4), may_alias));
    typedef double two __attribute__((vector_size(16), aligned(4), may_alias));
#else
    typedef struct { float a, b, c, d; } four;
    typedef struct { double a, b; } two;
#endif
    if (scalar == FACC_F32) {
        *(four *)call->gains.f32 = (four){1, (float)input_im, (float)output_re, (float)output_im};
    } else {
        *(two *)call->gains.f64 = (two){1, input_im};
        *(two *)(call->gains.f64 + 2) = (two){output_re, output_im};
    }
}

/* FACC_LAYOUTS for an array that must be converted first. */
FACC_INLINE facc_layout facc_layout_of(const facc_array *array, facc_scalar scalar)
{
    if (array->scalar != scalar || array->order > FACC_BIT_REVERSED)
        return FACC_LAYOUTS;
    if (array->step == 2 && (const char *)array->im == (const char *)array->re + scalar)
        return array->order == FACC_NATURAL ? FACC_PAIRS : FACC_REVERSED;
    return array->step == 1 && array->order == FACC_NATURAL ? FACC_SPLIT : FACC_LAYOUTS;
}

/* Runs one complex line on the one of `kernels` that fits it, if there is one. `work` is set by the caller. */
FACC_INLINE int facc_call_kernel(const facc_fused *kernels, const void *state, const facc_dft *job, facc_scalar scalar, facc_call *call)
{
    const facc_layout input = facc_layout_of(&job->input, scalar), output = facc_layout_of(&job->output, scalar);
    const unsigned form = facc_form(input, output, job->sign, job->scale);
    if (!FACC_LIKELY(kernels[form]))
        return 0;
    facc_set_gains(call, scalar, -job->sign, job->scale, -job->sign * job->scale);
    call->input_im = input == FACC_SPLIT ? job->input.im : NULL;
    call->output_im = output == FACC_SPLIT ? (void *)job->output.im : NULL;
    call->window = facc_window_of(job->range, scalar), call->form = form;
    return kernels[form](state, job->input.re, (void *)job->output.re, call);
}

FACC_INLINE size_t facc_at(facc_index index, size_t n) { return (size_t)index.per_half * (n / 2) + (size_t)(ptrdiff_t)index.fixed; }

FACC_INLINE char *facc_start_of(const facc_dft *job, const facc_slots *run, facc_scalar scalar)
{
    const void *re = job->sign > 0 ? job->input.re : job->output.re, *im = job->sign > 0 ? job->input.im : job->output.im;
    return (char *)(run->array ? im : re) + facc_at(run->start, job->n) * scalar;
}

/* How the first two runs hold the inner bins, or FACC_LAYOUTS if they must be converted. */
FACC_INLINE int facc_spectrum_layout(const facc_packing *packing)
{
    const facc_slots *re = packing->slots, *im = re + 1;
    if (packing->count < 3 || im->bins != FACC_INNER || re->bins != FACC_INNER || re->part != FACC_RE || im->part != FACC_IM)
        return FACC_LAYOUTS;
    if (re->step == 2 && im->step == 2 && re->array == im->array && re->start.per_half == im->start.per_half)
        return im->start.fixed == re->start.fixed + 1 ? FACC_PAIRS : FACC_LAYOUTS;
    return re->step != 1 ? FACC_LAYOUTS : im->step == 1 ? FACC_SPLIT : im->step == -1 ? FACC_OPPOSED : FACC_LAYOUTS;
}

/* Runs one real line. The kernel takes the inner bins, with the gains of their parts, and here the ends are moved. */
FACC_INLINE int facc_call_real(facc_fused kernel, const void *state, const facc_dft *job, facc_scalar scalar, facc_call *call)
{
    const int back = job->sign > 0, layout = facc_spectrum_layout(job->packing);
    const facc_slots *runs = job->packing->slots;
    if (layout == FACC_LAYOUTS || job->input.scalar != scalar || job->output.scalar != scalar || (back ? job->output.step : job->input.step) != 1)
        return 0;
    call->ends[0] = call->ends[1] = 0;
    FACC_UNROLLED
    for (int index = 2; index < job->packing->count; index++) {
        if (runs[index].bins == FACC_INNER)
            return 0;
        const void *slot = facc_start_of(job, runs + index, scalar);
        const double number = !back ? 0 : scalar == FACC_F32 ? *(const float *)slot : *(const double *)slot;
        if (runs[index].gain != 0)
            call->ends[runs[index].bins == FACC_LAST] = runs[index].gain * number;
        else if (number != 0 && job->range != FACC_ANY_RANGE)
            return 0;
    }
    char *re = facc_start_of(job, runs, scalar);
    call->output_im = facc_start_of(job, runs + 1, scalar);
    call->window = facc_window_of(job->range, scalar), call->form = facc_form(FACC_PAIRS, (facc_layout)layout, job->sign, 1);
    if (back) {
        facc_set_gains(call, scalar, 2 * job->scale, runs[0].gain, -runs[1].gain);
        return kernel(state, re, (void *)job->output.re, call);
    }
    facc_set_gains(call, scalar, 1, job->scale * runs[0].gain, job->scale * runs[1].gain);
    if (!kernel(state, job->input.re, re, call))
        return 0;
    FACC_UNROLLED
    for (int index = 2; index < job->packing->count; index++) {
        const double number = runs[index].gain == 0 ? 0 : job->scale * runs[index].gain * call->ends[runs[index].bins == FACC_LAST];
        void *slot = facc_start_of(job, runs + index, scalar);
        scalar == FACC_F32 ? (void)(*(float *)slot = (float)number) : (void)(*(double *)slot = number);
    }
    return 1;
}

FACC_INLINE int facc_run_quickly(const facc_dft *job, facc_library *library)
{
#if (defined FACC_GNU || defined _M_X64 || defined _M_IX86) && !defined FACC_BARE
    const facc_scalar scalar = job->output.scalar;
    if (job->rows || job->relative || (scalar != FACC_F64 && (scalar != FACC_F32 || job->precise)))
        return 0;
    const size_t key = facc_quick_key(job->n, facc_kind(job, scalar));
#ifdef FACC_GNU
    const facc_quick *quick = __atomic_load_n(&library->quick[facc_quick_slot(key)], __ATOMIC_ACQUIRE);
#else /* On x86, Microsoft's compiler gives a volatile load that order. */
    const facc_quick *quick = *(const facc_quick *volatile *)&library->quick[facc_quick_slot(key)];
#endif
    facc_call call;
    if (!FACC_LIKELY(quick && quick->key == key))
        return 0;
    return job->packing ? facc_call_real(quick->kernels[0], quick, job, scalar, &call) : facc_call_kernel(quick->kernels, quick, job, scalar, &call);
#else
    return (void)job, (void)library, 0;
#endif
}

FACC_INLINE facc_array facc_copy_of(const facc_array *array) { return (facc_array){array->re, array->im, array->step, array->scalar, array->order}; }

/* As `facc_run_any`. The copy lets the compiler leave the job unbuilt on the short way. gcc does so only if it goes member by member. */
FACC_INLINE int facc_run(const facc_dft *job)
{
    if (FACC_STANDS_ASIDE)
        return 0;
    if (FACC_LIKELY(facc_run_quickly(job, &FACC_KERNELS)))
        return 1;
    const facc_dft copy = {job->n, job->sign, job->range, job->scale, facc_copy_of(&job->input), facc_copy_of(&job->output), job->packing,
                           job->list, job->headroom, job->rows, job->relative, job->window, &FACC_KERNELS, job->precise,
                           job->overlap, job->only_powers_of_two};
    facc_link_parts(job);
    return facc_run_any(&copy);
}
