/* Plans and scratch without an operating system: one static arena, with the scratch at its start and plans
   from its end down. A call that finds it in use does not wait. All is weak, so that the probe can bring its own. */
#include <stdatomic.h>

#include "../internal.h"

#define WEAK __attribute__((weak))

typedef struct entry { size_t n; unsigned kind; int is_planned; facc_plan plan; struct entry *next; } entry;

static _Alignas(64) char arena[FACC_ARENA];
static size_t scratch_bytes = 64, plan_bytes;
static _Atomic(entry *) plans;
static atomic_flag is_changing = ATOMIC_FLAG_INIT;

static void *resize(void *context, void *block, size_t bytes)
{
    (void)context;
    if (block)
        return plan_bytes -= facc_round_up(bytes), NULL;
    if (bytes > sizeof arena - scratch_bytes - plan_bytes)
        return NULL;
    return arena + sizeof arena - (plan_bytes += facc_round_up(bytes));
}

static const facc_allocator memory = {resize, NULL};

WEAK void *facc_keep(size_t bytes)
{
    if (atomic_flag_test_and_set(&is_changing))
        return NULL;
    void *block = facc_take(&memory, bytes);
    atomic_flag_clear(&is_changing);
    return block ? memset(block, 0, bytes) : NULL;
}

static int grow_scratch(size_t bytes)
{
    const int fits = bytes <= sizeof arena - plan_bytes;
    if (fits && bytes > scratch_bytes)
        scratch_bytes = facc_round_up(bytes);
    return fits;
}

WEAK void *facc_thread_scratch(size_t bytes)
{
    if (atomic_flag_test_and_set(&is_changing))
        return NULL;
    const int fits = grow_scratch(bytes);
    atomic_flag_clear(&is_changing);
    return fits ? arena : NULL;
}

/* A size that does not fit is remembered too, so that it is not paid for on every call. No library has kernels of its own here. */
WEAK const facc_plan *facc_plan_for(const facc_library *library, size_t n, unsigned kind)
{
    entry *found = plans;
    while (found && (found->n != n || found->kind != kind))
        found = found->next;
    if (!found && !atomic_flag_test_and_set(&is_changing)) {
        if ((found = resize(NULL, NULL, sizeof *found))) {
            const size_t before = plan_bytes;
            *found = (entry){.n = n, .kind = kind, .next = plans};
            if (!(found->is_planned = facc_plan_init(&found->plan, library, n, kind, &memory) == FACC_PLANNED && grow_scratch(found->plan.scratch_bytes)))
                plan_bytes = before;
            plans = found;
        }
        atomic_flag_clear(&is_changing);
    }
    return found && found->is_planned ? &found->plan : NULL;
}

/* The kernels of `native` are chosen in plan.c, and there are no others. */
WEAK facc_outcome facc_backend_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel, const facc_allocator *allocator)
{
    (void)n, (void)scalar, (void)kernel, (void)allocator;
    return FACC_DECLINED;
}
