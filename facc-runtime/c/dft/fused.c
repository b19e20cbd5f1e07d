/* Joins FACC's own kernels to the runtime: which sizes they get, with which recipe, and where their scratch is. */
#include "fused.h"

FACC_INLINE int run_kernel(const facc_fusion *fusion, const void *input, void *output, facc_call *call)
{
    return fusion->tangling.set ? facc_real_kernel(fusion, input, output, call) : fusion->kernels[call->form](fusion->native, input, output, call);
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
    char *work = call->work = facc_claim(fusion->claimed_bytes);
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

/* FACC_NATIVE is 2 if there is no other back end, 1 beside rustfft, and 0 beside one that has priority. `cargo facc bench`
   sets this variable instead: to 2 for these kernels alone, or to -1 for the other back end. It lies in `back_end.c`. */
FACC_OPTIONAL extern int facc2_share;

static int share(void) { return FACC_IS_LINKED(facc2_share) ? facc2_share : FACC_NATIVE; }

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

int facc_is_reachable(size_t n, unsigned kind)
{
    const facc_set *const *sets = facc_units[FACC_PLAIN][scalar_of(kind) == FACC_F64]->sets;
    if (!sets[facc_power_of_two(n) ? FACC_SET_POWERS : FACC_SET_OTHERS])
        return 0;
    if (kind & FACC_REAL)
        return sets[FACC_SET_REAL] != NULL || (kind & FACC_TURNS) == FACC_TURNS;
    return !(kind & FACC_REVERSING) || sets[FACC_SET_REVERSED] != NULL;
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

int facc_is_native(const facc_library *library, size_t n, unsigned kind)
{
    if (share() < 0 || share() == 2)
        return share() == 2;

    const facc_preference *wish;
    EACH_WISH(wish, library, n, scalar_of(kind))
        if (wish->wish == FACC_OTHER_BACK_END)
            return 0;
    if (tuned_recipe(library, n, kind))
        return 1;
    return share() == 1 && !(MAY_PREFER_RUSTFFT && rustfft_is_faster(n, kind));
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
            facc_plan_on_back_end(wish->n, wish->scalar, &kernel, NULL);
    }
}
#endif

static facc_native *plan_native(const facc_library *library, size_t n, unsigned kind, const facc_allocator *memory)
{
    const facc_recipe *tuned = tuned_recipe(library, n, kind);
    const facc_native *native = tuned ? facc_native_plan(n, scalar_of(kind), tuned, memory) : NULL;
    if (native)
        return (facc_native *)native;

    facc_recipe recipe;
    return estimate(n, kind, &recipe) ? (facc_native *)facc_native_plan(n, scalar_of(kind), &recipe, memory) : NULL;
}

/* A kernel of passes needs the tables of its own recipe. A whole one needs only its instructions, and the widest is taken.
   It also goes before a tuned plan, which was raced against general codelets only. */
static int specialise(facc_fusion *fusion, facc_native *native, const facc_library *library, const facc_allocator *memory)
{
    const facc_preference *wish;
    for (facc_isa isa = FACC_PLAIN; isa < FACC_ISAS; isa++)
        EACH_WISH(wish, library, native->n, native->scalar) {
            const facc_recipe *a = &wish->recipe, *b = &native->recipe;
            if (wish->wish != FACC_SPECIALISED || a->isa != isa)
                continue;
            if (a->method == FACC_WHOLE && facc_isa_suits(isa, native->n)) {
                fusion->quick.kernels[wish->form] = fusion->kernels[wish->form] = wish->kernel;
            } else if (fusion->kernels[wish->form] && memcmp(&a->method, &b->method, 6 + (size_t)a->count) == 0) {
                if ((wish->form >> 2 & 3) == FACC_SPLIT && !facc_plan_natural_lanes(native, memory))
                    return 0;
                fusion->kernels[wish->form] = wish->kernel;
            }
        }
    return 1;
}

static int plan_lines(facc_fusion *fusion, unsigned kind, const facc_allocator *memory)
{
    const size_t n = fusion->native->n;
    size_t count = 0;
    for (facc_isa isa = FACC_ISAS - 1; isa > FACC_PLAIN; isa--) {
        const facc_unit *unit = facc_units[isa][scalar_of(kind) == FACC_F64];
        if (facc_isa_suits(isa, n) && unit->sets[FACC_SET_LINES])
            fusion->line_units[count++] = unit;
    }
    return count == 0 || kind != scalar_of(kind) || facc_plan_columns(&fusion->columns, n, scalar_of(kind), memory);
}

int facc_fuse(facc_plan *plan, const facc_library *library, size_t n, unsigned kind, const facc_allocator *memory)
{
    const facc_scalar scalar = scalar_of(kind);
    const int is_real = kind & FACC_REAL;
    facc_native *native = plan_native(library, n, kind, memory);
    facc_fusion *fusion = native ? facc_take(memory, sizeof *fusion) : NULL;
    if (!fusion)
        return 0;
    *fusion = (facc_fusion){.quick.key = facc_quick_key(is_real ? 2 * n : n, kind), .native = native};
    fusion->claimed_bytes = facc_line_scratch(n, scalar, native->scratch_bytes);
    const size_t used_bytes = native->scratch_bytes + (is_real ? facc_room(n, scalar) : 0);
    const facc_fused with_scratch = used_bytes <= FACC_STACK_BYTES ? on_stack : in_scratch;
    for (unsigned form = 0; form < FACC_FORMS; form++) {
        const unsigned input = form & 3, output = form >> 2 & 3;
        if (input == FACC_LAYOUTS || output == FACC_LAYOUTS || !(fusion->kernels[form] = native->run[input][output]))
            continue;
        const int is_whole = native->recipe.method == FACC_WHOLE && input == FACC_PAIRS && output == FACC_PAIRS;
        fusion->quick.kernels[form] = is_whole ? fusion->kernels[form] : with_scratch;
    }
    if (!specialise(fusion, native, library, memory))
        return 0;
    if (is_real)
        fusion->quick.kernels[0] = with_scratch;
    plan->quick = &fusion->quick;
    plan->kernel = (facc_kernel){run, fusion, native->scratch_bytes, scalar, 1};
    if (!plan_lines(fusion, kind, memory))
        return 0;
    return !is_real || facc_plan_tangling(&fusion->tangling, n, scalar, memory);
}
