/* Runs one transform: checks the samples, and converts only what the kernel cannot take as it is. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "internal.h"

FACC_THREAD_LOCAL int facc_held;

static int direct(const facc_array *array, facc_scalar scalar, const facc_kernel *kernel)
{
    return facc_interleaved(array, scalar) && array->order == FACC_NATURAL
        && ((size_t)array->re & (kernel->alignment - 1)) == 0;
}

/* `work` has room for two arrays and the kernel's scratch. */
static int transform(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work)
{
    const facc_passes *passes = facc_passes_for(scalar);
    const facc_kernel *kernel = &plan->kernel;
    const facc_array *input = &job->input, *output = &job->output;
    const size_t n = job->n, room = facc_room(n, scalar);
    char *first = work, *second = work + room, *scratch = work + 2 * room;
    const int straight_out = direct(output, scalar, kernel);

    const void *from = input->re;
    int as_it_is = input->order == FACC_BIT_REVERSED
        ? facc_interleaved(input, scalar)
        : direct(input, scalar, kernel) && (kernel->in_place || !straight_out || input->re != output->re);
    if (!facc_in_range(as_it_is ? passes->peak(from, n) : passes->gather(first, input, n), scalar, job->range))
        return 0;
    if (!as_it_is)
        from = first;
    if (input->order == FACC_BIT_REVERSED) {
        passes->reverse(second, from, n, plan->reversed, 1);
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
    } else if (facc_interleaved(output, scalar)) {
        passes->reverse((void *)output->re, to, n, plan->reversed, job->scale);
    } else {
        passes->reverse(spare, to, n, plan->reversed, 1);
        passes->scatter(output, spare, n, job->scale);
    }
    return 1;
}

int facc_run(const facc_dft *job)
{
    facc_scalar scalar = job->input.scalar > job->output.scalar ? job->input.scalar : job->output.scalar;
    const facc_plan *plan;
    char *work = facc_claim(job->n, scalar, &plan);
    if (!work)
        return 0;
    int can_order = plan->reversed || (job->input.order == FACC_NATURAL && job->output.order == FACC_NATURAL);
    return facc_unclaim(work, can_order && transform(job, scalar, plan, work));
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
