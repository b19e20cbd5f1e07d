/* Joins FACC's own kernels to the runtime: which sizes they get, with which recipe, and where their scratch is. */
#include <string.h>

#include "fused.h"

/* Scratch up to this size is on the stack, of which a microcontroller has little. */
#ifdef FACC_BARE
enum { STACK_BYTES = 0 };
#else
enum { STACK_BYTES = 4096 + 512 };
#endif

static const facc_preference *preferences;

void facc_prefer(facc_preference *more, size_t count)
{
    for (size_t index = 0; index < count; index++)
        more[index].next = preferences, preferences = &more[index];
}

FACC_INLINE int run_kernel(const facc_fusion *fusion, const void *input, void *output, facc_call *call)
{
    return fusion->tangling.unit ? facc_real_kernel(fusion, input, output, call) : fusion->kernels[call->form](fusion->native, input, output, call);
}

static int on_stack(const void *state, const void *input, void *output, facc_call *call)
{
    const facc_fusion *fusion = state;
    char room[STACK_BYTES + 63];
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

/* FACC_NATIVE is 2 if no other back end is as good, 1 beside rustfft, and 0 beside one that has priority.
   rustfft has vectors for every size, which makes up for the longer way to it unless the size is tiny.
   With no factor below 17 it takes a convolution, whose error is up to five times that of passes. */
static int wins(size_t n, const facc_recipe *recipe)
{
    const int is_scalar = recipe->method == FACC_PASSES && recipe->isa == FACC_PLAIN;
    const int has_small_factor = !(n % 2 && n % 3 && n % 5 && n % 7 && n % 11 && n % 13);
    return facc2_share == 2 || (facc2_share == 1 && !(is_scalar && n > 16 && has_small_factor));
}

static const facc_native *choose(size_t n, facc_scalar scalar, int reverses, const facc_allocator *memory)
{
    const facc_native *native;
    if (facc2_share < 0)
        return NULL;
    for (const facc_preference *wish = preferences; wish; wish = wish->next) {
        if (wish->n != n || wish->scalar != scalar)
            continue;
        if (wish->wish == FACC_OTHER_BACK_END && facc2_share < 2)
            return NULL;
        if (wish->wish == FACC_TUNED && !reverses && (native = facc_native_plan(n, scalar, &wish->recipe, memory)))
            return native;
    }
    facc_recipe recipe;
    return (reverses ? facc_estimate_reversing : facc_native_estimate)(n, scalar, &recipe) && wins(n, &recipe) ? facc_native_plan(n, scalar, &recipe, memory) : NULL;
}

/* A kernel of passes needs the tables of its own recipe. A whole one needs only its instructions, and the widest is taken.
   It also goes before a tuned plan, which was raced against general codelets only. */
static void specialise(facc_fusion *fusion)
{
    const facc_native *native = fusion->native;
    for (facc_isa isa = FACC_PLAIN; isa < FACC_ISAS; isa++)
        for (const facc_preference *wish = preferences; wish; wish = wish->next) {
            const facc_recipe *a = &wish->recipe, *b = &native->recipe;
            if (wish->wish != FACC_SPECIALISED || wish->n != native->n || wish->scalar != native->scalar || a->isa != isa)
                continue;
            if (a->method == FACC_WHOLE && facc_native_has(isa))
                fusion->quick.kernels[wish->form] = fusion->kernels[wish->form] = wish->kernel;
            else if (fusion->kernels[wish->form] && memcmp(&a->method, &b->method, 6 + (size_t)a->count) == 0)
                fusion->kernels[wish->form] = wish->kernel;
        }
}

int facc_fuse(facc_plan *plan, size_t n, unsigned kind)
{
    const facc_scalar scalar = kind & (FACC_F32 | FACC_F64);
    const int is_real = kind & FACC_REAL;
    const facc_allocator memory = {facc_plan_memory, NULL};
    const facc_native *native = choose(n, scalar, kind & FACC_REVERSING, &memory);
    facc_fusion *fusion = native ? facc_take(&memory, sizeof *fusion) : NULL;
    if (!fusion)
        return 0;
    *fusion = (facc_fusion){.quick.key = facc_quick_key(is_real ? 2 * n : n, kind), .native = native};
    fusion->scratch_bytes = native->scratch_bytes + (is_real ? facc_room(n, scalar) : 0);
    const facc_fused with_scratch = fusion->scratch_bytes <= STACK_BYTES ? on_stack : in_scratch;
    for (unsigned form = 0; form < FACC_FORMS; form++) {
        const unsigned input = form & 3, output = form >> 2 & 3;
        if (input == FACC_LAYOUTS || output == FACC_LAYOUTS || !(fusion->kernels[form] = native->run[input][output]))
            continue;
        const int is_whole = native->recipe.method == FACC_WHOLE && input == FACC_PAIRS && output == FACC_PAIRS;
        fusion->quick.kernels[form] = is_whole ? fusion->kernels[form] : with_scratch;
    }
    specialise(fusion);
    if (is_real)
        fusion->quick.kernels[0] = with_scratch;
    plan->quick = &fusion->quick;
    plan->kernel = (facc_kernel){run, fusion, native->scratch_bytes, scalar, 1};
    return !is_real || facc_plan_tangling(&fusion->tangling, n, scalar, &memory);
}
