/* What the probe adds to the runtime that ships. It counts the transforms that adapters run, and keeps the plans of the
   reference transforms apart. It also stands in for the runtime's `backend/`, which is Rust and cannot be linked here. */
#include "probe.h"

#include <stdlib.h>
#include <string.h>

#include "facc_backend.h"

typedef struct entry { const facc_library *library; size_t n; unsigned kind; facc_plan plan; struct entry *next; } entry;

static entry *plans;
static int real_backend;
uint64_t adapter_runs;

void use_real_backend(void) { plans = NULL, real_backend = 1; }

/* Each call is to come by here, so the short way is opened once the plan is known, and then closed. */
int __wrap_facc2_run(const facc_dft *job)
{
#ifdef __wasm__ /* where the runtime's own call during a first-call check comes by too */
    if (facc_held)
        return facc_run_any(job);
#endif
    int done = 0;
#ifndef FACC_BARE
    facc_library *owner = job->library;
    const int is_real = job->packing != NULL, is_narrow = job->precise && job->input.scalar == FACC_F32;
    const int is_short = !job->relative && !is_narrow && job->output.scalar == job->input.scalar && job->input.scalar <= FACC_F64;
    const facc_plan *plan = is_short && job->n % (1u + is_real) == 0 ? facc_plan_for(owner, job->n >> is_real, facc_kind(job, job->input.scalar)) : NULL;
    if (plan && plan->quick)
        owner->quick[facc_quick_slot(plan->quick->key)] = plan->quick;
    done = facc_run_quickly(job, owner) || facc_run_any(job);
    memset(owner->quick, 0, sizeof owner->quick);
#else
    done = facc_run_any(job);
#endif
    return adapter_runs += done, done;
}

int facc2_engine_end(char *work, int done);

int __wrap_facc2_engine_end(char *work, int done) { return adapter_runs += done * (1 + ((uint64_t)1 << 32)), facc2_engine_end(work, done); }

static void *resize(void *context, void *block, size_t bytes)
{
    (void)context;
    if (block)
        return release_aligned(block), NULL;
    return allocate_aligned(64, bytes);
}

/* Plans for which the runtime has no room: those of the reference, and those beyond the limits of its cache or arena,
   since one sequence tries every size. */
static const facc_plan *unlimited_plan(const facc_library *owner, size_t n, unsigned kind)
{
    static const facc_allocator memory = {resize, NULL};
    entry *found = plans;
    while (found && (found->library != owner || found->n != n || found->kind != kind))
        found = found->next;
    if (found)
        return &found->plan;
    found = allocate_zeros(sizeof *found);
    if (facc_plan_init(&found->plan, owner, n, real_backend ? kind : kind | FACC_NOT_NATIVE, &memory) != FACC_PLANNED)
        return NULL;
    found->library = owner, found->n = n, found->kind = kind, found->next = plans, plans = found;
    return &found->plan;
}

const facc_plan *facc_plan_for(const facc_library *owner, size_t n, unsigned kind)
{
#ifndef FACC_BARE
    const facc_plan *cached = real_backend ? facc_cached_plan(owner, n, kind) : NULL;
    if (cached)
        return cached;
#endif
    return unlimited_plan(owner, n, kind);
}

/* A board's arena would not hold the reference transforms. */
#ifdef FACC_BARE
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

void *facc_keep(size_t bytes)
{
    void *block = resize(NULL, NULL, bytes);
    return block ? memset(block, 0, bytes) : NULL;
}
#endif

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

#endif

facc_outcome facc_backend_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel, const facc_allocator *memory)
{
#if defined FACC_KERNELS_rustfft || defined FACC_KERNELS_fftw
    if (real_backend)
        return real_kernel(n, scalar, kernel) ? FACC_PLANNED : FACC_DECLINED;
#endif
    return facc_portable_kernel(n, scalar, kernel, memory);
}
