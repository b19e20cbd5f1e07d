/* FFTW's plans and memory. A plan remembers its arguments, and making it prepares its transform. */
#include <stdint.h>
#include <stdlib.h>

#include "fftw3.h"

void facc_fftw_complex(const float *in, float *out, int n, int sign);
void facc_fftw_to_bins(const float *in, float *out, int n);
void facc_fftw_to_samples(const float *in, float *out, int n);

enum { FREE, COMPLEX, TO_BINS, TO_SAMPLES };
struct fftwf_plan_s { int kind, n, sign; void *in, *out; };

/* A prime factor, and all of an odd count of real samples, take eight bytes of stack for each point. */
#ifdef FACC_BARE
enum { MOST_ON_STACK = 255, MOST_PLANS = 16 };
static struct fftwf_plan_s plans[MOST_PLANS];

static fftwf_plan new_plan(void)
{
    for (int index = 0; index < MOST_PLANS; index++)
        if (plans[index].kind == FREE)
            return plans + index;
    return NULL;
}

void fftwf_destroy_plan(fftwf_plan plan)
{
    if (plan)
        plan->kind = FREE;
}

static void rehearse(struct fftwf_plan_s plan) { (void)plan; }
#else
enum { MOST_ON_STACK = 16383 };
static fftwf_plan new_plan(void) { return malloc(sizeof(struct fftwf_plan_s)); }
void fftwf_destroy_plan(fftwf_plan plan) { free(plan); }

/* The runtime is linked only if some function has an adapter. */
#ifdef __ELF__
__attribute__((weak)) void facc2_begin_rehearsal(void);
__attribute__((weak)) int facc2_end_rehearsal(void);
#else
static void (*const facc2_begin_rehearsal)(void) = NULL;
static int (*const facc2_end_rehearsal)(void) = NULL;
#endif

/* No adapter takes more samples than this. */
enum { MOST_REHEARSED = 1 << 23 };

/* Runs the transform once on arrays of its own, so that the plan's first use has nothing to check, plan or allocate. */
static void rehearse(struct fftwf_plan_s plan)
{
    const size_t numbers = 2 * (size_t)plan.n + 2;
    float *arrays = plan.n <= MOST_REHEARSED ? calloc(2 * numbers, sizeof *arrays) : NULL;
    if (!arrays)
        return;

    plan.out = plan.in == plan.out ? arrays : arrays + numbers;
    plan.in = arrays;
    if (facc2_begin_rehearsal)
        facc2_begin_rehearsal();
    fftwf_execute(&plan);
    if (facc2_end_rehearsal)
        facc2_end_rehearsal();
    free(arrays);
}
#endif

static fftwf_plan make(int kind, int n, int sign, void *in, void *out, unsigned flags)
{
    int rest = n;
    for (int factor = 2; factor <= MOST_ON_STACK && rest > 1; factor++)
        while (rest % factor == 0)
            rest /= factor;
    const int can = rest == 1 && n <= 1 << 28 && (kind == COMPLEX || n % 2 == 0 || n <= MOST_ON_STACK) && (sign == 1 || sign == -1);
    fftwf_plan plan = can && !(flags & FFTW_WISDOM_ONLY) ? new_plan() : NULL;
    if (plan) {
        *plan = (struct fftwf_plan_s){kind, n, sign, in, out};
        rehearse(*plan);
    }
    return plan;
}

fftwf_plan fftwf_plan_dft_1d(int n, fftwf_complex *in, fftwf_complex *out, int sign, unsigned flags) { return make(COMPLEX, n, sign, in, out, flags); }
fftwf_plan fftwf_plan_dft_r2c_1d(int n, float *in, fftwf_complex *out, unsigned flags) { return make(TO_BINS, n, -1, in, out, flags); }
fftwf_plan fftwf_plan_dft_c2r_1d(int n, fftwf_complex *in, float *out, unsigned flags) { return make(TO_SAMPLES, n, 1, in, out, flags); }

void fftwf_execute_dft(const fftwf_plan plan, fftwf_complex *in, fftwf_complex *out) { facc_fftw_complex((float *)in, (float *)out, plan->n, plan->sign); }
void fftwf_execute_dft_r2c(const fftwf_plan plan, float *in, fftwf_complex *out) { facc_fftw_to_bins(in, (float *)out, plan->n); }
void fftwf_execute_dft_c2r(const fftwf_plan plan, fftwf_complex *in, float *out) { facc_fftw_to_samples((float *)in, out, plan->n); }

void fftwf_execute(const fftwf_plan plan)
{
    if (plan->kind == COMPLEX)
        fftwf_execute_dft(plan, plan->in, plan->out);
    else if (plan->kind == TO_BINS)
        fftwf_execute_dft_r2c(plan, plan->in, plan->out);
    else
        fftwf_execute_dft_c2r(plan, plan->in, plan->out);
}

/* Aligned to 64 bytes, which any engine takes as it is. What `malloc` gave is kept before the block. */
void *fftwf_malloc(size_t bytes)
{
    char *start = bytes <= SIZE_MAX - 64 ? malloc(bytes + 64) : NULL;
    if (!start)
        return NULL;
    void **block = (void **)(start + 64 - (uintptr_t)start % 64);
    return block[-1] = start, block;
}

void fftwf_free(void *block) { free(block ? ((void **)block)[-1] : NULL); }
float *fftwf_alloc_real(size_t count) { return count <= SIZE_MAX / 4 ? fftwf_malloc(4 * count) : NULL; }
fftwf_complex *fftwf_alloc_complex(size_t count) { return count <= SIZE_MAX / 8 ? fftwf_malloc(8 * count) : NULL; }

/* Nothing is measured or kept, so there is nothing for these to do. */
void fftwf_cleanup(void) {}
void fftwf_forget_wisdom(void) {}
void fftwf_set_timelimit(double seconds) { (void)seconds; }
