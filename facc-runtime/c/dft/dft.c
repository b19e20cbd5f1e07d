/* Runs one transform: checks the samples, and converts only what the kernel cannot take as it is. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifdef FACC_NATIVE
#include "fused.h"
#endif
#include "../internal.h"

facc_library facc_common_library;

static int direct(const facc_array *array, facc_scalar scalar, const facc_kernel *kernel)
{
    return facc_interleaved(array, scalar) && array->order == FACC_NATURAL
        && ((size_t)array->re & (kernel->alignment - 1)) == 0;
}

/* Copies n pairs, taking one part of each from the bit-reversed place. */
FACC_INLINE void reverse_part(char *to, const char *from, size_t n, const unsigned *reversed, size_t width, size_t part)
{
    memcpy(to, from, 2 * n * width);
    for (size_t k = 0; k < n; k++)
        memcpy(to + (2 * k + part) * width, from + (2 * (size_t)reversed[k] + part) * width, width);
}

static void reorder(const facc_dft *job, const facc_plan *plan, const facc_passes *passes, facc_order order, void *to,
                    const void *from)
{
    if (order == FACC_LISTED)
        passes->permute(to, from, job->n, job->list);
    else
        passes->reverse(to, from, job->n, plan->reversed, 1);
}

int facc_complex_line(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work, int dry)
{
    const facc_passes *passes = facc_passes_for(scalar);
    const facc_kernel *kernel = &plan->kernel;
    const facc_array *input = &job->input, *output = &job->output;
    const size_t n = job->n, room = facc_room(n, scalar);
    char *first = work, *second = work + room, *scratch = work + 2 * room;
    const int straight_out = direct(output, scalar, kernel);
    const int reverses_part = input->order == FACC_RE_REVERSED || input->order == FACC_IM_REVERSED;
    if (!plan->reversed && (reverses_part || input->order == FACC_BIT_REVERSED || output->order == FACC_BIT_REVERSED))
        return 0;

    const void *from = input->re;
    int as_it_is = input->order != FACC_NATURAL || dry
        ? facc_interleaved(input, scalar)
        : direct(input, scalar, kernel) && (kernel->in_place || !straight_out || input->re != output->re);
    if (!facc_in_range(as_it_is ? passes->peak(from, n) : passes->gather(first, input, n), scalar, job->range))
        return 0;
    if (dry)
        return 1;
    if (!as_it_is)
        from = first;
    if (input->order != FACC_NATURAL) {
        const size_t part = input->order == FACC_IM_REVERSED;
        if (!reverses_part)
            reorder(job, plan, passes, input->order, second, from);
        else if (scalar == FACC_F32)
            reverse_part(second, from, n, plan->reversed, sizeof(float), part);
        else
            reverse_part(second, from, n, plan->reversed, sizeof(double), part);
        from = second;
    }

    if (straight_out) {
        kernel->run(kernel->state, job->sign, from, (void *)output->re, scratch);
        if (job->scale != 1)
            passes->rescale((void *)output->re, n, job->scale);
        return 1;
    }
    char *to = from == first && !kernel->in_place ? second : first, *spare = to == first ? second : first;
    kernel->run(kernel->state, job->sign, from, to, scratch);
    if (output->order == FACC_NATURAL) {
        passes->scatter(output, to, n, job->scale);
    } else if (output->order == FACC_BIT_REVERSED && facc_interleaved(output, scalar)) {
        passes->reverse((void *)output->re, to, n, plan->reversed, job->scale);
    } else {
        reorder(job, plan, passes, output->order, spare, to);
        passes->scatter(output, spare, n, job->scale);
    }
    return 1;
}

int facc_line(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work, int dry)
{
#ifdef FACC_NATIVE
    const facc_fusion *fusion = (const facc_fusion *)plan->quick;
    facc_call call;
    call.work = work;
    if (fusion && !dry && !job->packing && facc_call_kernel(fusion->kernels, fusion->native, job, scalar, &call))
        return 1;
    if (fusion && !dry && fusion->tangling.set && facc_call_real(facc_real_kernel, fusion, job, scalar, &call))
        return 1;
#endif
    return job->packing ? facc_real_line(job, scalar, plan, work, dry) : facc_complex_line(job, scalar, plan, work, dry);
}

#ifndef FACC_BARE
/* Lets the library's next call of this size take the short way. */
FACC_INLINE void publish(facc_library *library, const facc_quick *quick)
{
    _Atomic(const facc_quick *) *slot = (_Atomic(const facc_quick *) *)&library->quick[facc_quick_slot(quick->key)];
    if (atomic_load_explicit(slot, memory_order_relaxed) == quick || !facc_enlist(library))
        return;
    atomic_store(slot, quick);
    if (!facc_enabled())
        atomic_store(slot, NULL);
}

FACC_OUTLINE int line_on_stack(const facc_dft *job, facc_scalar scalar, const facc_plan *plan)
{
    char room[FACC_STACK_BYTES + 63];
    return facc_line(job, scalar, plan, (char *)facc_round_up((uintptr_t)room), 0);
}
#endif

/* Whether the program has the parts that a job needs. It has if the job is an adapter's. */
FACC_INLINE int is_linked(const facc_dft *job)
{
    const int is_real = job->packing || (job->relative && job->relative->kin != FACC_DFT);
    return (!is_real || FACC_IS_LINKED(facc_real_line)) && (!job->relative || FACC_IS_LINKED(facc_run_relative))
        && (!job->rows || FACC_IS_LINKED(facc_run_rows)) && (!job->headroom || FACC_IS_LINKED(facc_run_fixed));
}

int facc_run_any(const facc_dft *job)
{
    /* Only a first-call check takes any range, and one that has begun must not fail for the switch. */
    if (FACC_STANDS_ASIDE || (atomic_load(&facc_is_off) && job->range != FACC_ANY_RANGE))
        return 0;
    if (!is_linked(job))
        return 0;
    if (job->relative)
        return facc_run_relative(job);
    const facc_scalar scalar = facc_working(job);
    const facc_plan *plan = facc_line_plan(job, scalar);
    if (!plan)
        return 0;
    if (job->rows || job->headroom)
        return (job->rows ? facc_run_rows : facc_run_fixed)(job, scalar, plan);
#ifndef FACC_BARE
#ifndef FACC_NO_SHORT_WAY
    if (plan->quick)
        publish(job->library, plan->quick);
#endif
    if (plan->scratch_bytes <= FACC_STACK_BYTES)
        return line_on_stack(job, scalar, plan);
#endif
    char *work = facc_claim(plan->scratch_bytes);
    return work && facc_unclaim(work, facc_line(job, scalar, plan, work, 0));
}

double facc_root(size_t n) { return sqrt((double)n); }

void *facc_allocate(size_t bytes)
{
    int saved = errno;
    void *block = malloc(bytes);
    errno = saved;
    return block;
}

void facc_release(void *block) { free(block); }

int facc_same_bytes(const void *a, const void *b, size_t bytes) { return memcmp(a, b, bytes) == 0; }
