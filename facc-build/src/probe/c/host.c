/* What `facc-runtime`'s Rust gives its C, for one thread. Each kernel mirrors the one in its `backend/`. */
#include "probe.h"

#include <stdlib.h>
#include <string.h>

#include "facc_backend.h"

typedef struct entry { size_t n; unsigned kind; facc_plan plan; struct entry *next; } entry;

static entry *plans;
static int real_backend;
uint64_t adapter_runs;

void use_real_backend(void) { plans = NULL, real_backend = 1; }

int __wrap_facc2_run(const facc_dft *job)
{
    /* Each call is to come by here, so the short way is taken once the plan is known, and then closed. */
    const int is_real = job->packing != NULL, is_short = !job->relative && job->output.scalar == job->input.scalar && job->input.scalar <= FACC_F64;
    const facc_plan *plan = is_short && job->n % (1u + is_real) == 0 ? facc_plan_for(job->n >> is_real, facc_kind(job, job->input.scalar)) : NULL;
    if (plan && plan->quick)
        facc_quick_plans[facc_quick_slot(plan->quick->key)] = plan->quick;
    int done = facc_run(job);
    memset(facc_quick_plans, 0, sizeof facc_quick_plans);
    return adapter_runs += done, done;
}

int facc2_engine_end(char *work, int done);

int __wrap_facc2_engine_end(char *work, int done) { return adapter_runs += done * (1 + ((uint64_t)1 << 32)), facc2_engine_end(work, done); }

const facc_plan *facc_plan_for(size_t n, unsigned kind)
{
    entry *found = plans;
    while (found && (found->n != n || found->kind != kind))
        found = found->next;
    if (found)
        return &found->plan;
    if (!(found = malloc(sizeof *found)) || !facc_plan_init(&found->plan, n, real_backend ? kind : kind | FACC_NOT_NATIVE))
        return NULL;
    found->n = n, found->kind = kind, found->next = plans, plans = found;
    return &found->plan;
}

void *facc_thread_scratch(size_t bytes)
{
    static void *scratch;
    static size_t room;
    if (bytes > room) {
        free(scratch);
        scratch = NULL, room = 0;
        if (posix_memalign(&scratch, 64, bytes))
            return NULL;
        memset(scratch, 0, 64);
        room = bytes;
    }
    return scratch;
}

void *facc_plan_memory(void *context, void *block, size_t bytes)
{
    (void)context;
    if (block)
        return free(block), NULL;
    return posix_memalign(&block, 64, bytes) ? NULL : block;
}

void facc_count(facc_counter *counter, int accelerated) { (void)counter, (void)accelerated; }

#if defined FACC_KERNELS_rustfft

/* The build script runs rustfft. The state is the size and the scalar. */
static void run(const void *state, int sign, const void *input, void *output, void *scratch)
{
    uint64_t n = (uintptr_t)state / 16, scalar = (uintptr_t)state % 16;
    uint64_t head[] = {TELL_KERNEL, n, scalar, sign < 0};
    (void)scratch;
    under_test = 0;
    tell(head, sizeof head);
    tell(input, 2 * n * scalar);
    receive(output, 2 * n * scalar);
    under_test = 1;
}

static int real_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel)
{
    *kernel = (facc_kernel){run, (void *)(n * 16 + scalar), 0, scalar, 1};
    return 1;
}

#elif defined FACC_KERNELS_fftw

void *fftw_plan_dft_1d(int, void *, void *, int, unsigned), *fftwf_plan_dft_1d(int, void *, void *, int, unsigned);
void fftw_execute_dft(void *, const void *, void *), fftwf_execute_dft(void *, const void *, void *);
enum { ESTIMATE = 1 << 6, NO_BUFFERING = 1 << 11 };

typedef struct { void (*execute)(void *, const void *, void *), *plans[2]; } pair;

static void run(const void *state, int sign, const void *input, void *output, void *scratch)
{
    (void)scratch;
    ((const pair *)state)->execute(((const pair *)state)->plans[sign > 0], input, output);
}

static int real_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel)
{
    size_t rest = n;
    for (size_t factor = 2; factor <= 13; factor++)
        while (rest % factor == 0)
            rest /= factor;
    pair *state;
    char *arrays;
    if (rest != 1 || !(state = malloc(sizeof *state)) || posix_memalign((void **)&arrays, 64, 32 * n))
        return 0;
    state->execute = scalar == FACC_F32 ? fftwf_execute_dft : fftw_execute_dft;
    for (int i = 0; i < 2; i++)
        state->plans[i] = (scalar == FACC_F32 ? fftwf_plan_dft_1d : fftw_plan_dft_1d)(
            (int)n, arrays, arrays + 16 * n, 2 * i - 1, ESTIMATE | NO_BUFFERING);
    free(arrays);
    *kernel = (facc_kernel){run, state, 0, 16, 0};
    return state->plans[0] && state->plans[1];
}

#else
#define real_kernel facc_portable_kernel
#endif

int facc_backend_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel)
{
    return (real_backend ? real_kernel : facc_portable_kernel)(n, scalar, kernel);
}
