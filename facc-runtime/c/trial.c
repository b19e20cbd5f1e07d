/* The first-call check: the original runs on a private signal, and is compared with the back end. */
#include <errno.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "internal.h"

enum { MOST_BUFFERS = 8, SLOTS = sizeof(facc_verdicts) / sizeof(unsigned), PROBES = 16, UNTOUCHED_ERRNO = 7777 };

/* 12 as a float and two million as a double: reading it spoils a result, and any arithmetic changes it. */
enum { FILL = 0x41 };

struct facc_trial {
    struct { unsigned char *block, *data; size_t bytes, total; int scratch; } buffers[MOST_BUFFERS];
    int count, failed, saved_errno;
    uint64_t random;
    double *signal; /* n complex numbers, in the order of the input's memory, then room for n more */
};

static unsigned key_of(size_t n, unsigned variant) { return (unsigned)n << 9 | variant << 1; }

static atomic_uint *slot_of(facc_verdicts *verdicts, unsigned key, unsigned probe)
{
    return (atomic_uint *)&verdicts->slots[((key * 2654435761u >> 20) + probe) % SLOTS];
}

int facc_verdict(facc_verdicts *verdicts, size_t n, unsigned variant)
{
    unsigned key = key_of(n, variant);
    for (unsigned probe = 0; probe < PROBES; probe++) {
        unsigned found = atomic_load_explicit(slot_of(verdicts, key, probe), memory_order_relaxed);
        if (found == 0)
            return FACC_UNTRIED;
        if ((found & ~1u) == key)
            return found & 1 ? FACC_PASSED : FACC_REFUSED;
    }
    return FACC_REFUSED;
}

facc_trial *facc_trial_begin(void)
{
    facc_trial *trial = facc_allocate(sizeof *trial);
    if (trial)
        *trial = (facc_trial){.saved_errno = errno, .random = 1};
    return trial;
}

void *facc_trial_buffer(facc_trial *trial, size_t bytes, int scratch)
{
    /* An original that rounds the size up, or steps back from the start, stays inside the block. */
    size_t before = bytes + 256, total = before + 4 * bytes + 256;
    unsigned char *block = trial->count < MOST_BUFFERS ? malloc(total) : NULL;
    if (!block) {
        trial->failed = 1;
        return trial;
    }
    int i = trial->count++;
    trial->buffers[i].block = block;
    trial->buffers[i].data = (unsigned char *)facc_round_up((size_t)block + before);
    trial->buffers[i].bytes = bytes;
    trial->buffers[i].total = total;
    trial->buffers[i].scratch = scratch;
    return trial->buffers[i].data;
}

/* Exact in a float, and at least one half either way, so that no column of the matrix is weakly tested. */
static double next_part(facc_trial *trial)
{
    trial->random = trial->random * 6364136223846793005u + 1442695040888963407u;
    double magnitude = 0.5 + (double)(trial->random >> 41 & 0x3FFFFF) * 0x1p-23;
    return trial->random >> 63 ? -magnitude : magnitude;
}

int facc_trial_arm(facc_trial *trial, const facc_dft *job)
{
    const facc_array *input = &job->input;
    if (trial->failed || (!trial->signal && !(trial->signal = malloc(4 * job->n * sizeof(double)))))
        return 0;
    for (int i = 0; i < trial->count; i++)
        memset(trial->buffers[i].block, FILL, trial->buffers[i].total);
    for (size_t k = 0; k < job->n; k++) {
        trial->signal[2 * k] = next_part(trial);
        trial->signal[2 * k + 1] = next_part(trial);
        facc_store(input->re, k * input->step, input->scalar, trial->signal[2 * k]);
        facc_store(input->im, k * input->step, input->scalar, trial->signal[2 * k + 1]);
    }
    errno = UNTOUCHED_ERRNO;
    return 1;
}

int facc_trial_owns(void *block, size_t bytes)
{
#ifdef __GLIBC__
    return block && malloc_usable_size(block) >= bytes;
#else
    return (void)bytes, block != NULL;
#endif
}

/* Reads one number and puts the fill back in its place. */
static double take(const void *lane, size_t index, facc_scalar scalar)
{
    double value = facc_load(lane, index, scalar);
    memset((char *)lane + index * scalar, FILL, scalar);
    return value;
}

static int is_scratch(const facc_trial *trial, const void *lane)
{
    for (int i = 0; i < trial->count; i++)
        if ((size_t)lane - (size_t)trial->buffers[i].data < trial->buffers[i].bytes)
            return trial->buffers[i].scratch;
    return 0;
}

/* Whether one lane of the input still holds the signal, unless the original was free to overwrite it. */
static int lane_survived(const facc_trial *trial, const facc_dft *job, const void *lane, const double *signal)
{
    if (lane == job->output.re || lane == job->output.im || is_scratch(trial, lane))
        return 1;
    for (size_t k = 0; k < job->n; k++)
        if (take(lane, k * job->input.step, job->input.scalar) != signal[2 * k])
            return 0;
    return 1;
}

static int only_fill_is_left(const facc_trial *trial)
{
    for (int i = 0; i < trial->count; i++) {
        int changed = 0;
        if (trial->buffers[i].scratch)
            memset(trial->buffers[i].data, FILL, trial->buffers[i].bytes);
        for (size_t j = 0; j < trial->buffers[i].total; j++)
            changed |= trial->buffers[i].block[j] ^ FILL;
        if (changed)
            return 0;
    }
    return 1;
}

static int within(const double *numbers, size_t n, double limit)
{
    for (size_t k = 0; k < n; k++)
        if (!(numbers[2 * k] * numbers[2 * k] + numbers[2 * k + 1] * numbers[2 * k + 1] <= limit * limit))
            return 0;
    return 1;
}

int facc_trial_judge(facc_trial *trial, const facc_dft *job, double tolerance)
{
    const facc_array *output = &job->output;
    const size_t n = job->n;
    double *signal = trial->signal, *error = signal + 2 * n;
    facc_array source = {signal, signal + 1, 2, FACC_F64, job->input.order};
    facc_array result = {error, error + 1, 2, FACC_F64, output->order};
    if (errno != UNTOUCHED_ERRNO || !facc_run(&(facc_dft){n, job->sign, job->scale, source, result, 1000}))
        return 0;
    for (size_t k = 0; k < n; k++) {
        error[2 * k] -= take(output->re, k * output->step, output->scalar);
        error[2 * k + 1] -= take(output->im, k * output->step, output->scalar);
    }
    if (!lane_survived(trial, job, job->input.re, signal) || !lane_survived(trial, job, job->input.im, signal + 1))
        return 0;
    if (!only_fill_is_left(trial) || !within(error, n, tolerance * fabs(job->scale) * sqrt((double)n)))
        return 0;
    /* A fault in one column is spread thinly over all bins; transformed back, it stands out. */
    facc_dft back = {n, -job->sign, 1 / (job->scale * (double)n), result, source, 1000};
    return facc_run(&back) && within(signal, n, tolerance);
}

int facc_trial_end(facc_trial *trial, facc_verdicts *verdicts, size_t n, unsigned variant, int passed)
{
    unsigned key = key_of(n, variant);
    for (unsigned probe = 0; probe < PROBES; probe++) {
        unsigned found = 0;
        if (atomic_compare_exchange_strong(slot_of(verdicts, key, probe), &found, key | (passed != 0))
            || (found & ~1u) == key)
            break;
    }
    int saved = trial->saved_errno;
    for (int i = 0; i < trial->count; i++)
        free(trial->buffers[i].block);
    free(trial->signal);
    free(trial);
    errno = saved;
    return passed;
}
