/* Runs one transform: checks the samples, and converts only what the kernel cannot take as it is. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "internal.h"

FACC_THREAD_LOCAL int facc_held;

static const facc_passes *passes_for(facc_scalar scalar)
{
#ifdef FACC_HAVE_AVX2
    if (__builtin_cpu_supports("avx2"))
        return &facc_passes_avx2[scalar == FACC_F64];
#endif
    return &facc_passes_plain[scalar == FACC_F64];
}

static int in_range(uint32_t peak, facc_scalar scalar, int range)
{
    int exponent = scalar == FACC_F32 ? (int)(peak >> 23) - 127 : (int)(peak >> 20) - 1023;
    return peak == 0 || (exponent >= -range && exponent < range);
}

static int direct(const facc_array *array, facc_scalar scalar, const facc_kernel *kernel)
{
    return facc_interleaved(array, scalar) && array->order == FACC_NATURAL
        && ((size_t)array->re & (kernel->alignment - 1)) == 0;
}

/* `work` has room for two arrays and the kernel's scratch. */
static int transform(const facc_dft *job, facc_scalar scalar, const facc_plan *plan, char *work)
{
    const facc_passes *passes = passes_for(scalar);
    const facc_kernel *kernel = &plan->kernel;
    const facc_array *input = &job->input, *output = &job->output;
    const size_t n = job->n, room = facc_room(n, scalar);
    char *first = work, *second = work + room, *scratch = work + 2 * room;
    const int straight_out = direct(output, scalar, kernel);

    const void *from = input->re;
    int as_it_is = input->order == FACC_BIT_REVERSED
        ? facc_interleaved(input, scalar)
        : direct(input, scalar, kernel) && (kernel->in_place || !straight_out || input->re != output->re);
    if (!in_range(as_it_is ? passes->peak(from, n) : passes->gather(first, input, n), scalar, job->range))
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
    int *error = &errno, saved = *error;
    const facc_plan *plan = facc_plan_for(job->n, scalar);
    char *scratch = plan ? facc_thread_scratch(plan->scratch_bytes) : NULL;
    *error = saved;
    /* A signal handler may arrive here while its thread is using the scratch. */
    volatile char *busy = scratch;
    if (!scratch || *busy)
        return 0;
    if ((job->input.order == FACC_BIT_REVERSED || job->output.order == FACC_BIT_REVERSED) && !plan->reversed)
        return 0;
    *busy = 1;
    int done = transform(job, scalar, plan, scratch + 64);
    *busy = 0;
    return done;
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
