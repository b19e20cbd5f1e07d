/* Joins FACC's own kernels to the runtime: which sizes they get, with which recipe, and where their scratch is. */
#include "fused.h"

FACC_INLINE int run_kernel(const facc_fusion *fusion, const void *input, void *output, facc_call *call)
{
    return fusion->tangling.unit ? facc_real_kernel(fusion, input, output, call) : fusion->kernels[call->form](fusion->native, input, output, call);
}

static int on_stack(const void *state, const void *input, void *output, facc_call *call)
{
    const facc_fusion *fusion = state;
    char room[FACC_STACK_BYTES + 63];
    call->work = (char *)facc_round_up((uintptr_t)room);
    const int done = run_kernel(fusion, input, output, call);
    call->work = NULL;
    return done;
}

static int in_scratch(const void *state, const void *input, void *output, facc_call *call)
{
    const facc_fusion *fusion = state;
    char *work = call->work = facc_claim(64 + fusion->scratch_bytes);
    return work && facc_unclaim(work, run_kernel(fusion, input, output, call));
}

static void run(const void *state, int sign, const void *input, void *output, void *scratch)
{
    const facc_fusion *fusion = state;
    const facc_scalar scalar = fusion->native->scalar;
    facc_call call;
    facc_start_call(&call, scalar, scratch, facc_window_of(FACC_ANY_RANGE, scalar), sign);
    fusion->kernels[call.form](fusion->native, input, output, &call);
}

/* FACC_NATIVE, unless `cargo facc bench` has set it: to 2 for these kernels alone, or to -1 for the other back end. */
int facc2_share = FACC_NATIVE;

/* rustfft's planner calls malloc, which a signal handler must not. So it is preferred only where there are no such handlers. */
#if defined _WIN32 || defined __wasm__
enum { MAY_PREFER_RUSTFFT = 1 };
#else
enum { MAY_PREFER_RUSTFFT = 0 };
#endif

/* Each wish of a library for one size and precision. */
#define EACH_WISH(wish, library, size, precision) \
    for (size_t index = 0; index < (library)->count; index++) \
        if ((wish = &(library)->preferences[index])->n == (size) && wish->scalar == (unsigned)(precision))

static facc_scalar scalar_of(unsigned kind) { return kind & (FACC_F32 | FACC_F64); }

static float estimate(size_t n, unsigned kind, facc_recipe *recipe)
{
    return (kind & FACC_REVERSING ? facc_estimate_reversing : facc_native_estimate)(n, scalar_of(kind), recipe);
}

/* rustfft has vectors for every size, which makes up for the longer way to it unless the size is tiny.
   With no factor below 17 it takes a convolution, whose error is up to five times that of passes. */
static int rustfft_is_faster(size_t n, unsigned kind)
{
    facc_recipe recipe;
    const int is_scalar = !estimate(n, kind, &recipe) || (recipe.method == FACC_PASSES && recipe.isa == FACC_PLAIN);
    const int has_small_factor = !(n % 2 && n % 3 && n % 5 && n % 7 && n % 11 && n % 13);
    return is_scalar && n > 16 && has_small_factor;
}

int facc_has_wishes(const facc_library *library, size_t n, unsigned kind)
{
    const facc_preference *wish;
    EACH_WISH(wish, library, n, scalar_of(kind))
        return 1;
    return 0;
}

/* The recipe that the tuner chose, if this machine can run it. */
static const facc_recipe *tuned_recipe(const facc_library *library, size_t n, unsigned kind)
{
    const facc_preference *wish;
    EACH_WISH(wish, library, n, scalar_of(kind))
        if (wish->wish == FACC_TUNED && !(kind & FACC_REVERSING) && facc_native_has(wish->recipe.isa))
            return &wish->recipe;
    return NULL;
}

/* FACC_NATIVE is 2 if there is no other back end, 1 beside rustfft, and 0 beside one that has priority. */
int facc_is_native(const facc_library *library, size_t n, unsigned kind)
{
    if (facc2_share < 0 || facc2_share == 2)
        return facc2_share == 2;

    const facc_preference *wish;
    EACH_WISH(wish, library, n, scalar_of(kind))
        if (wish->wish == FACC_OTHER_BACK_END)
            return 0;
    if (tuned_recipe(library, n, kind))
        return 1;
    return facc2_share == 1 && !(MAY_PREFER_RUSTFFT && rustfft_is_faster(n, kind));
}

#ifndef FACC_BARE
/* Sizes that the tuner gave to rustfft are planned here, before `main`, so that no call needs its planner. */
void facc_introduce(facc_library *library)
{
    facc_enlist(library);
    for (size_t index = 0; FACC_NATIVE == 1 && index < library->count; index++) {
        const facc_preference *wish = &library->preferences[index];
        facc_kernel kernel;
        if (wish->wish == FACC_OTHER_BACK_END)
            facc_backend_kernel(wish->n, wish->scalar, &kernel, NULL);
    }
}
#endif

static const facc_native *plan_native(const facc_library *library, size_t n, unsigned kind, const facc_allocator *memory)
{
    const facc_recipe *tuned = tuned_recipe(library, n, kind);
    const facc_native *native = tuned ? facc_native_plan(n, scalar_of(kind), tuned, memory) : NULL;
    if (native)
        return native;

    facc_recipe recipe;
    return estimate(n, kind, &recipe) ? facc_native_plan(n, scalar_of(kind), &recipe, memory) : NULL;
}

/* A kernel of passes needs the tables of its own recipe. A whole one needs only its instructions, and the widest is taken.
   It also goes before a tuned plan, which was raced against general codelets only. */
static void specialise(facc_fusion *fusion, const facc_library *library)
{
    const facc_native *native = fusion->native;
    const facc_preference *wish;
    for (facc_isa isa = FACC_PLAIN; isa < FACC_ISAS; isa++)
        EACH_WISH(wish, library, native->n, native->scalar) {
            const facc_recipe *a = &wish->recipe, *b = &native->recipe;
            if (wish->wish != FACC_SPECIALISED || a->isa != isa)
                continue;
            if (a->method == FACC_WHOLE && facc_native_has(isa))
                fusion->quick.kernels[wish->form] = fusion->kernels[wish->form] = wish->kernel;
            else if (fusion->kernels[wish->form] && memcmp(&a->method, &b->method, 6 + (size_t)a->count) == 0)
                fusion->kernels[wish->form] = wish->kernel;
        }
}

int facc_fuse(facc_plan *plan, const facc_library *library, size_t n, unsigned kind, const facc_allocator *memory)
{
    const facc_scalar scalar = scalar_of(kind);
    const int is_real = kind & FACC_REAL;
    const facc_native *native = plan_native(library, n, kind, memory);
    facc_fusion *fusion = native ? facc_take(memory, sizeof *fusion) : NULL;
    if (!fusion)
        return 0;
    *fusion = (facc_fusion){.quick.key = facc_quick_key(is_real ? 2 * n : n, kind), .native = native};
    fusion->scratch_bytes = native->scratch_bytes + (is_real ? facc_room(n, scalar) : 0);
    const facc_fused with_scratch = fusion->scratch_bytes <= FACC_STACK_BYTES ? on_stack : in_scratch;
    for (unsigned form = 0; form < FACC_FORMS; form++) {
        const unsigned input = form & 3, output = form >> 2 & 3;
        if (input == FACC_LAYOUTS || output == FACC_LAYOUTS || !(fusion->kernels[form] = native->run[input][output]))
            continue;
        const int is_whole = native->recipe.method == FACC_WHOLE && input == FACC_PAIRS && output == FACC_PAIRS;
        fusion->quick.kernels[form] = is_whole ? fusion->kernels[form] : with_scratch;
    }
    specialise(fusion, library);
    if (is_real)
        fusion->quick.kernels[0] = with_scratch;
    plan->quick = &fusion->quick;
    plan->kernel = (facc_kernel){run, fusion, native->scratch_bytes, scalar, 1};
    return !is_real || facc_plan_tangling(&fusion->tangling, n, scalar, memory);
}
