/* Lays out the arrays of a call, and writes the record that src/record.rs reads. */
#include "harness.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    GUARD_NUMBERS = 64,
    /* No library sets this, so a call that keeps `errno` can be told from one that clears it. */
    UNUSED_ERRNO = EXDEV,
    /* A program needs a fraction of a second. One that is still there after so long hangs. */
    PROGRAM_SECONDS = 60,
    CHILD_SECONDS = 20,
};

static int record_file;

static void record(const char *kind, int line, const char *what, const void *data, size_t bytes)
{
    if (dprintf(record_file, "%s %zu line %d: %s\n", kind, bytes, line, what) < 0)
        abort();
    if (write(record_file, data, bytes) != (ssize_t)bytes)
        abort();
}

static double load(const void *array, int bytes_each, size_t index)
{
    switch (bytes_each) {
    case 2:
        return ((const short *)array)[index];
    case 4:
        return ((const float *)array)[index];
    case 8:
        return ((const double *)array)[index];
    default:
        return (double)((const long double *)array)[index];
    }
}

static void store(void *sample, double value)
{
    if (layout.sample_bytes == 2)
        *(short *)sample = (short)value;
    else if (layout.sample_bytes == 4)
        *(float *)sample = (float)value;
    else
        *(double *)sample = value;
}

void see_integer(int line, const char *what, long value)
{
    int64_t wide = value;
    record("integer", line, what, &wide, sizeof wide);
}

void see_numbers(int line, const char *what, const void *array, int bytes_each, int count)
{
    double *numbers = calloc(count + 1, sizeof *numbers);
    for (int i = 0; i < count; i++)
        numbers[i] = load(array, bytes_each, i);
    record("numbers", line, what, numbers, count * sizeof *numbers);
    free(numbers);
}

/* Evenly spread between -1 and 1. */
static double noise(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (double)(*state >> 11) / (1ull << 52) - 1;
}

/* Zeros that a forked process shares, so that its parent can observe a job that it ran. */
static void *shared_memory(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    return memory;
}

struct job *new_job(int line, void *plan, int n)
{
    struct job *job = shared_memory(sizeof *job);
    job->line = line;
    job->plan = plan;
    job->n = n > 0 ? n : 1;
    job->length = n;
    job->stride = 1;
    job->gain = 0.3;
    job->level = layout.sample_bytes == 2 ? 6000 : 1;
    return job;
}

static int numbers_in_sample(void)
{
    return layout.is_real || layout.is_split ? 1 : 2;
}

static int bins(const struct job *job)
{
    return layout.is_real ? job->n / 2 + 1 : job->n;
}

/* The address of a sample's real part, which is part 0, or of its imaginary part. */
static char *input(const struct job *job, int index, int part)
{
    char *first = layout.is_split && part ? job->in_im : (char *)job->in + part * layout.sample_bytes;
    return first + index * job->stride * numbers_in_sample() * layout.sample_bytes;
}

static char *output(const struct job *job, int index, int part)
{
    if (layout.is_in_place)
        return input(job, index, part);
    if (layout.is_split)
        return (char *)(part ? job->out_im : job->out) + index * layout.sample_bytes;
    return (char *)job->out + (2 * index + part) * layout.sample_bytes;
}

static void fill_input(struct job *job, uint64_t seed)
{
    int chosen = job->line % job->n;
    for (int i = 0; i < job->n; i++) {
        for (int part = 0; part < (layout.is_real ? 1 : 2); part++) {
            double value = noise(&seed);
            if (job->signal == IMPULSE)
                value = i == chosen && part == 0;
            if (job->signal == TONE)
                value = 0.1 * value + 0.9 * cos(2 * M_PI * chosen * i / job->n - part * M_PI / 2);

            /* The offset is removed after rounding, so that the same weak signal is left. */
            char *sample = input(job, i, part);
            store(sample, job->offset + job->level * value);
            if (job->removes_offset)
                store(sample, load(sample, layout.sample_bytes, 0) - job->offset);
        }
    }

    if (job->spike != 0)
        store(input(job, chosen, 0), job->spike);
    if (job->has_nan_gap)
        store(input(job, 0, 0) + numbers_in_sample() * layout.sample_bytes, NAN);
}

void refill(struct job *job)
{
    fill_input(job, ~(uint64_t)job->line);
}

void prepare(struct job *job)
{
    /* Each array has the same room, which keeps it aligned. The imaginary parts of split data lie in a second half. */
    size_t bytes = layout.sample_bytes;
    size_t room = ((2 * job->n * job->stride + 2 * layout.padding) / 32 * 32 + 2 * GUARD_NUMBERS) * bytes;
    size_t half = GUARD_NUMBERS * bytes + 2 * room;
    job->arena_bytes = layout.is_split ? 2 * half : half;
    job->arena = shared_memory(job->arena_bytes);

    uint64_t seed = job->line + 1000000;
    for (size_t at = 0; at < job->arena_bytes; at += bytes)
        store(job->arena + at, 100 * noise(&seed));

    size_t distances[] = {
        [APART] = room,
        [ALIASED] = 0,
        [OVERLAPPING] = 2 * bytes,
        [TOUCHING] = job->n * job->stride * numbers_in_sample() * bytes,
    };
    job->in = job->arena + (GUARD_NUMBERS + job->shift) * bytes;
    job->out = (char *)job->in + distances[job->placement];
    if (layout.is_split) {
        job->in_im = (char *)job->in + half;
        job->out_im = (char *)job->out + half;
    }
    fill_input(job, job->line);
}

/* Moves a result that the library allocated to the arena, with its padding. */
static void take_block(struct job *job)
{
    size_t padded = (bins(job) + layout.padding - 1) / layout.padding * layout.padding;
    size_t bytes = 2 * padded * layout.sample_bytes;
    job->is_block_whole = malloc_usable_size(job->block) >= bytes;
    if (job->is_block_whole)
        memcpy(job->out, job->block, bytes);
    free(job->block);
}

void run(struct job *job)
{
    errno = UNUSED_ERRNO;
    invoke(job);
    job->error = errno;
    if (job->block)
        take_block(job);
}

static void read_output(const struct job *job, int first_bin, double *numbers)
{
    for (int i = first_bin; i < bins(job); i++)
        for (int part = 0; part < 2; part++)
            *numbers++ = load(output(job, i, part), layout.sample_bytes, 0);
}

void observe(struct job *job)
{
    see_integer(job->line, "the return value", job->status);
    see_integer(job->line, "the stored status", job->stored_status);
    see_integer(job->line, "the length", job->length);
    see_integer(job->line, "errno", job->error);
    see_integer(job->line, "whether a whole block was returned", job->is_block_whole);

    double *numbers = calloc(2 * bins(job), sizeof *numbers);
    read_output(job, 0, numbers);
    record("numbers", job->line, "the result", numbers, 2 * bins(job) * sizeof *numbers);
    free(numbers);

    for (int i = 0; i < bins(job); i++)
        for (int part = 0; part < 2; part++)
            store(output(job, i, part), 0);
    record("bytes", job->line, "the memory around the result", job->arena, job->arena_bytes);
}

void perform(struct job *job)
{
    prepare(job);
    run(job);
    observe(job);
}

void perform_with_offset(struct job *job)
{
    size_t count = 2 * (bins(job) - 1);
    double *numbers = calloc(2 * count, sizeof *numbers);
    job->level = 0.1;
    job->offset = layout.sample_bytes == 4 ? 1e5 : 1e13;

    for (int half = 0; half < 2; half++) {
        job->removes_offset = half;
        prepare(job);
        run(job);
        read_output(job, 1, numbers + half * count);
        observe(job);
    }
    record("weak", job->line, "the bins beside an offset", numbers, 2 * count * sizeof *numbers);
    free(numbers);
}

int begin_child(int line)
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(CHILD_SECONDS);
        return 1;
    }

    int status;
    if (child < 0 || waitpid(child, &status, 0) != child)
        abort();
    see_integer(line, "the status of a child, which is 14 if it hangs", status);
    /* One hang says enough, and each takes long. */
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        _exit(EXIT_FAILURE);
    return 0;
}

void end_child(void)
{
    fflush(NULL);
    _exit(0);
}

/* The program's `main`. It writes the file `record` in the working folder. */
int run_program(void)
{
    alarm(PROGRAM_SECONDS);
    /* New blocks are then not zero by chance. */
    mallopt(M_PERTURB, 0x5A);
    record_file = open("record", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0644);
    if (record_file < 0)
        abort();

    make_calls();
    fflush(NULL);
    return 0;
}
