/* Plans a size ahead of its first call, for each kind of transform that the program's adapters can reach. */
#ifdef FACC_NATIVE
#include "fused.h"
#else
#include "../internal.h"
#define facc_is_reachable(n, kind) 1
#endif

typedef struct {
    const facc_library *library;
    facc_scalar scalar;
    size_t scratch_bytes; /* the most that one of its plans needs */
    int has_failed;
} warming;

static void warm_plan(warming *w, size_t n, unsigned flags)
{
    if (!facc_is_reachable(n, w->scalar + flags))
        return;

    const facc_plan *plan = facc_plan_for(w->library, n, w->scalar + flags);
    if (plan)
        w->scratch_bytes = facc_max(w->scratch_bytes, plan->scratch_bytes);
    else
        w->has_failed = 1;
}

/* A relative of n points runs as a real DFT of n or 2 n samples, or as a complex one of n / 2 points. */
static void warm_relatives(warming *w, size_t n)
{
    warm_plan(w, n, FACC_TURNS);
    warm_plan(w, n, FACC_REAL);
    if (n % 2 == 0)
        warm_plan(w, n / 2, 0);
}

/* Returns the bytes of scratch that a call may need. */
static size_t warm_precision(warming *w, size_t n)
{
    warm_plan(w, n, 0);
    if (n % 2 == 0 && FACC_IS_LINKED(facc_real_line))
        warm_plan(w, n / 2, FACC_REAL);
    if (facc_power_of_two(n))
        warm_plan(w, n, FACC_REVERSING);

    if (FACC_IS_LINKED(facc_run_relative)) {
        warm_relatives(w, n);
        /* The length of an MDCT may be that of its samples, and that of a DCT-I or a DST-I is off by one. */
        if (n % 2 == 0)
            warm_relatives(w, n / 2);
        if (n % 2 == 1 && n > 1) {
            warm_plan(w, n - 1, FACC_REAL);
            warm_plan(w, n + 1, FACC_REAL);
        }
    }

    const size_t copies = FACC_IS_LINKED(facc_run_relative) ? 6 : FACC_IS_LINKED(facc_run_fixed) ? 2 : 0;
    return w->scratch_bytes ? w->scratch_bytes + 128 + copies * facc_room(n + 3, w->scalar) : 0;
}

static int warm_library(const facc_library *library, size_t n)
{
    for (unsigned scalar = FACC_F32; scalar <= FACC_F64; scalar *= 2) {
        warming w = {library, (facc_scalar)scalar, 0, 0};
        const size_t bytes = warm_precision(&w, n);
        if (w.has_failed)
            return 0;
        if (bytes == 0)
            continue;

        char *work = facc_claim(bytes);
        if (!work)
            return 0;
        facc_unclaim(work, 1);
    }
    return 1;
}

int facc_warm_up(size_t n)
{
    if (n == 0 || n > FACC_MAX_POINTS)
        return 0;

#ifdef FACC_BARE
    return warm_library(&facc_common_library, n);
#else
    facc_begin_rehearsal();
    int is_warm = warm_library(&facc_common_library, n);
    for (const facc_library *library = atomic_load(&facc_libraries); is_warm && library; library = library->next)
        is_warm = warm_library(library, n);
    return facc_end_rehearsal() && is_warm;
#endif
}
