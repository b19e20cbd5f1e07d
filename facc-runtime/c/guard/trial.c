/* The first-call check: the original runs on a private signal, and is compared with the back end. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "../host/memory.h"

enum { MOST_BUFFERS = 16, UNTOUCHED_ERRNO = 7777 };
enum { LARGEST_BUFFER = 256 << 20, WIDEST_MARGIN = 16 << 20, ROW_GAP = 64 };

/* An array, or the copy of a struct: `bytes` at `data`, between margins that make up the `total` of the block. */
typedef struct {
    unsigned char *block, *data;
    size_t bytes, total;
    int scratch;
    unsigned char **table; /* of an array of rows */
    size_t rows;
    unsigned char *watched; /* of a copy: what it held before the call */
} buffer;

struct facc_trial {
    facc_draft memory;
    buffer buffers[MOST_BUFFERS];
    int count, saved_errno;
    int lacks_means;   /* there was no memory or no plan, so nothing is known of the original */
    unsigned setbacks; /* `facc_setbacks` at the start */
    uint64_t random;

    /* Of the current round. */
    int is_impulse;
    double level;
    double *signal, *wanted; /* the numbers of the input, and those of the output */
};

facc_trial *facc_trial_begin(void)
{
    facc_draft memory = {0};
    facc_trial *trial = !FACC_STANDS_ASIDE && facc_enabled() ? facc_draft_resize(&memory, NULL, sizeof *trial) : NULL;
    if (trial)
        *trial = (facc_trial){.memory = memory, .saved_errno = errno, .setbacks = atomic_load(&facc_setbacks), .random = 1};
    return trial;
}

int facc_trial_end(facc_trial *trial, facc_verdicts *verdicts, const facc_shape *shape, int passed)
{
    const int verdict = passed ? FACC_PASSED : FACC_REFUSED;
    const int may_go_better = trial->lacks_means && trial->setbacks != atomic_load(&facc_setbacks);
    if (verdicts && !may_go_better)
        facc_record_verdict(verdicts, shape, verdict);

    errno = trial->saved_errno;
    facc_draft memory = trial->memory;
    facc_draft_discard(&memory);
    return verdict;
}

void facc_trial_abandon(facc_trial **trial)
{
    if (*trial)
        facc_held--, facc_trial_end(*trial, NULL, NULL, 0);
}

/* The private memory. */

static void *take(facc_trial *trial, size_t bytes)
{
    void *block = facc_draft_resize(&trial->memory, NULL, bytes);
    trial->lacks_means |= !block;
    return block;
}

/* An original that rounds the size up, or steps back from the start, stays inside a block with this margin. */
static size_t margin_for(size_t bytes) { return facc_round_up(bytes < WIDEST_MARGIN ? bytes : WIDEST_MARGIN) + 256; }

static buffer *add_buffer(facc_trial *trial, size_t bytes, size_t margin, int scratch)
{
    const size_t total = facc_round_up(bytes) + 4 * margin;
    unsigned char *block = trial->count < MOST_BUFFERS && bytes <= LARGEST_BUFFER ? take(trial, total) : NULL;
    if (!block) {
        trial->lacks_means = 1;
        return NULL;
    }

    buffer *added = &trial->buffers[trial->count++];
    *added = (buffer){.block = block, .data = block + margin, .bytes = bytes, .total = total, .scratch = scratch};
    return added;
}

void *facc_trial_buffer(facc_trial *trial, size_t bytes, int scratch)
{
    const buffer *added = add_buffer(trial, bytes, margin_for(bytes), scratch);
    return added ? (void *)added->data : trial;
}

void *facc_trial_work(facc_trial *trial, size_t bytes, size_t beside)
{
    const buffer *added = add_buffer(trial, bytes, margin_for(facc_max(bytes, beside)), 1);
    return added ? (void *)added->data : trial;
}

/* Backwards, with gaps, so that an original which takes the rows to follow each other is found out. */
static unsigned char *row_of(const buffer *b, size_t row) { return b->data + (b->rows - 1 - row) * (b->bytes / b->rows); }

void *facc_trial_rows(facc_trial *trial, size_t rows, size_t bytes, int scratch)
{
    const size_t all = rows * (facc_round_up(bytes) + ROW_GAP);
    buffer *b = add_buffer(trial, all, margin_for(all), scratch);
    if (!b || !(b->table = take(trial, 4 * rows * sizeof *b->table)))
        return trial;

    b->rows = rows;
    for (size_t row = 0; row < 4 * rows; row++)
        b->table[row] = row < rows ? row_of(b, row) : NULL;
    return b->table;
}

void *facc_trial_copy(facc_trial *trial, const void *record, size_t bytes)
{
    buffer *b = add_buffer(trial, bytes, margin_for(bytes), 0);
    if (!b || !(b->watched = take(trial, bytes)))
        return NULL;
    return memcpy(b->data, record, bytes);
}

void *facc_trial_planes(facc_trial *trial, size_t planes, size_t height, size_t bytes, int scratch)
{
    void **rows = facc_trial_rows(trial, planes * height, bytes, scratch);
    void **table = (void *)rows == trial ? NULL : facc_trial_copy(trial, rows, planes * sizeof *table);
    if (!table)
        return trial;

    for (size_t plane = 0; plane < planes; plane++)
        table[plane] = rows + plane * height;
    facc_trial_watch(trial);
    return table;
}

static buffer *buffer_at(facc_trial *trial, const void *at)
{
    for (buffer *b = trial->buffers; b < trial->buffers + trial->count; b++)
        if ((size_t)at - (size_t)b->data < b->bytes)
            return b;
    return NULL;
}

void facc_trial_spoil(void *member, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        ((unsigned char *)member)[i] ^= 0xFF;
}

void facc_trial_watch(facc_trial *trial)
{
    for (buffer *b = trial->buffers; b < trial->buffers + trial->count; b++)
        if (b->watched)
            memcpy(b->watched, b->data, b->bytes);
}

void facc_trial_excuse(facc_trial *trial, const void *member, size_t bytes)
{
    const buffer *b = buffer_at(trial, member);
    if (b && b->watched)
        memcpy(b->watched + ((const unsigned char *)member - b->data), member, bytes);
}

int facc_trial_adopt(void *to, void *block, size_t bytes)
{
    int fits = block != NULL;
#ifdef __GLIBC__
    fits = fits && malloc_usable_size(block) >= bytes;
#endif
    if (fits)
        memcpy(to, block, bytes);
    free(block);
    return fits;
}

/* What lies wherever there is no input. */

/* Beside an impulse it is NaN, which gives away any read. Beside noise it is about 12 as a float and two million as a
   double, and differs from place to place, which gives away any write, even of a neighbour's value. */
FACC_INLINE uint32_t fill_word(int is_impulse, uintptr_t address)
{
    return is_impulse ? 0xFFFFFFFF : 0x41410000 | ((uint32_t)(address / 4) & 0xFFFF);
}

static void fill(const facc_trial *trial, unsigned char *start, size_t bytes)
{
    const int is_impulse = trial->is_impulse;
    unsigned char *at = start, *const end = start + bytes;
    while (at < end) {
        for (; (uintptr_t)at % 4 == 0 && end - at >= 4; at += 4) {
            const uint32_t word = fill_word(is_impulse, (uintptr_t)at);
            memcpy(at, &word, 4);
        }
        if (at < end) {
            const uint32_t word = fill_word(is_impulse, (uintptr_t)at);
            *at = ((const unsigned char *)&word)[(uintptr_t)at % 4];
            at++;
        }
    }
}

static int is_filled(const facc_trial *trial, const unsigned char *start, size_t bytes)
{
    const int is_impulse = trial->is_impulse;
    const unsigned char *at = start, *const end = start + bytes;
    uint32_t changed = 0;
    while (at < end) {
        for (uint32_t word; (uintptr_t)at % 4 == 0 && end - at >= 4; at += 4) {
            memcpy(&word, at, 4);
            changed |= word ^ fill_word(is_impulse, (uintptr_t)at);
        }
        if (at < end) {
            const uint32_t word = fill_word(is_impulse, (uintptr_t)at);
            changed |= *at ^ ((const unsigned char *)&word)[(uintptr_t)at % 4];
            at++;
        }
    }
    return !changed;
}

static unsigned char *end_of(const buffer *b) { return b->data + b->bytes; }
static size_t bytes_before(const buffer *b) { return (size_t)(b->data - b->block); }
static size_t bytes_after(const buffer *b) { return b->total - bytes_before(b) - b->bytes; }

/* The numbers of one side. They go row by row: complex ones by pairs, and packed ones array by array. */

typedef struct { size_t rows, lanes, length; } side;

static side side_of(const facc_dft *job, int is_output)
{
    const facc_array *array = is_output ? &job->output : &job->input;
    return (side){job->rows ? job->rows->count : 1, array->im ? 2 : 1, facc_lane_length(job, is_output)};
}

static size_t numbers(side s) { return s.rows * s.lanes * s.length; }

/* Called with a number's address, and its index in that order. Returns 0 to object. */
typedef int visitor(facc_trial *trial, unsigned char *at, facc_scalar scalar, size_t index);

FACC_INLINE int visit(facc_trial *trial, const facc_dft *job, int is_output, visitor *each)
{
    const side s = side_of(job, is_output);
    const size_t lane_step = job->packing ? s.length : 1, number_step = job->packing ? 1 : s.lanes;
    for (size_t row = 0; row < s.rows; row++) {
        const facc_array array = facc_row(job, is_output, row);
        for (size_t lane = 0; lane < s.lanes; lane++) {
            unsigned char *at = (unsigned char *)(lane ? array.im : array.re);
            const size_t first = row * s.lanes * s.length + lane * lane_step;
            for (size_t k = 0; k < s.length; k++)
                if (!each(trial, at + k * array.step * facc_width(array.scalar), array.scalar, first + k * number_step))
                    return 0;
        }
    }
    return 1;
}

static facc_relative transposed(const facc_relative *of)
{
    const int step = of->kin == FACC_MDCT || of->kin == FACC_DCT2 || of->kin == FACC_DST2 || of->kin == FACC_ROTATED_DST2 ? 1
        : of->kin == FACC_IMDCT || of->kin == FACC_DCT3 || of->kin == FACC_DST3 || of->kin == FACC_ROTATED_DST3 ? -1 : 0;
    return (facc_relative){.kin = (facc_kin)((int)of->kin + step), .edges = {of->edges[1], of->edges[0]}, .shifts = {of->shifts[1], of->shifts[0]}};
}

/* The job on dense doubles, from `signal` to `wanted`, or the way back. */
static int reference(facc_trial *trial, const facc_dft *job, int back)
{
    const side sides[2] = {side_of(job, 0), side_of(job, 1)};
    const facc_order orders[2] = {job->input.order, job->output.order};
    double *const data[2] = {trial->signal, trial->wanted};
    facc_array arrays[2];
    facc_pitch pitches[2];
    for (int i = 0; i < 2; i++) {
        const double *im = sides[i].lanes == 1 ? NULL : data[i] + (job->packing ? sides[i].length : 1);
        arrays[i] = (facc_array){data[i], im, job->packing ? 1 : sides[i].lanes, FACC_F64, orders[i]};
        pitches[i] = (facc_pitch){sides[i].lanes * sides[i].length, 0, 0};
    }

    const facc_rows rows = {sides[0].rows, job->rows ? job->rows->planes : 0, pitches[back], pitches[!back]};
    facc_dft dense = {.n = job->n, .sign = back ? -job->sign : job->sign, .range = FACC_ANY_RANGE, .scale = back ? 1 : job->scale,
                      .input = arrays[back], .output = arrays[!back], .packing = job->packing, .rows = &rows, .relative = job->relative};
    facc_relative other;
    if (back && job->relative) {
        other = transposed(job->relative), dense.relative = &other;
        dense.sign = other.kin == FACC_DFT ? dense.sign : job->sign;
    }
    trial->lacks_means |= !facc_run(&dense);
    return !trial->lacks_means;
}

/* Before a call. */

/* Exact in a float, and at least one half either way, so that no column of the matrix is weakly tested. */
static double next_part(facc_trial *trial)
{
    trial->random = trial->random * 6364136223846793005u + 1442695040888963407u;
    double magnitude = 0.5 + (double)(trial->random >> 41 & 0x3FFFFF) * 0x1p-23;
    return trial->random >> 63 ? -magnitude : magnitude;
}

static void make_signal(facc_trial *trial, size_t count)
{
    for (size_t i = 0; i < count; i++)
        trial->signal[i] = trial->is_impulse ? 0 : trial->level * next_part(trial);

    /* One pair at an odd place, where the most twiddle factors act. */
    if (trial->is_impulse && count >= 2) {
        const size_t odd = (count / 16 * 5 + count % 16 * 5 / 16) | 1, pair = odd < count / 2 ? odd : count / 2 - 1;
        trial->signal[2 * pair] = 0.75 * trial->level;
        trial->signal[2 * pair + 1] = -0.5 * trial->level;
    }
}

static int put_sample(facc_trial *trial, unsigned char *at, facc_scalar scalar, size_t index)
{
    facc_store(at, 0, scalar, trial->signal[index]);
    trial->signal[index] = facc_load(at, 0, scalar);
    return 1;
}

int facc_trial_arm(facc_trial *trial, const facc_dft *job, int power)
{
    const size_t given = numbers(side_of(job, 0)), wanted = numbers(side_of(job, 1));
    if (!trial->lacks_means && !trial->signal)
        trial->signal = take(trial, (given + wanted) * sizeof(double));
    if (trial->lacks_means)
        return 0;

    const facc_scalar scalar = job->input.scalar;
    trial->wanted = trial->signal + given;
    trial->is_impulse = power == FACC_IMPULSE;
    trial->level = ldexp(1, !facc_is_float(scalar) ? 8 * (int)facc_width(scalar) - 3 : trial->is_impulse ? 0 : power);

    for (buffer *b = trial->buffers; b < trial->buffers + trial->count; b++) {
        fill(trial, b->block, b->watched ? bytes_before(b) : bytes_before(b) + b->bytes);
        fill(trial, end_of(b), bytes_after(b));
    }
    make_signal(trial, given);
    visit(trial, job, 0, put_sample);
    if (!reference(trial, job, 0))
        return 0;

    errno = UNTOUCHED_ERRNO;
    return 1;
}

/* After a call. */

/* By its bits, which no flag of the compiler can assume anything about, and which raise no exception. */
static int is_finite(const void *at, facc_scalar scalar)
{
    uint32_t single;
    uint64_t twice;
    if (scalar == FACC_F32)
        return memcpy(&single, at, sizeof single), (single >> 23 & 0xFF) != 0xFF;
    return scalar != FACC_F64 || (memcpy(&twice, at, sizeof twice), (twice >> 52 & 0x7FF) != 0x7FF);
}

/* Turns a wanted number into its error, as a share of the signal's level, and makes its place fill again. */
static int take_result(facc_trial *trial, unsigned char *at, facc_scalar scalar, size_t index)
{
    if (!is_finite(at, scalar))
        return 0;
    trial->wanted[index] = (trial->wanted[index] - facc_load(at, 0, scalar)) / trial->level;
    fill(trial, at, facc_width(scalar));
    return 1;
}

/* A sample is as it was, unless it was output too or the original was free to overwrite it. Its place is then fill again. */
static int take_sample(facc_trial *trial, unsigned char *at, facc_scalar scalar, size_t index)
{
    union { float f32; double f64; int16_t i16; int32_t i32; } sent;
    facc_store(&sent, 0, scalar, trial->signal[index]);
    if (memcmp(at, &sent, facc_width(scalar)) && !is_filled(trial, at, facc_width(scalar)) && !buffer_at(trial, at)->scratch)
        return 0;
    fill(trial, at, facc_width(scalar));
    return 1;
}

static int tables_survived(const facc_trial *trial)
{
    for (const buffer *b = trial->buffers; b < trial->buffers + trial->count; b++)
        for (size_t row = 0; row < 4 * b->rows; row++)
            if (b->table[row] != (row < b->rows ? row_of(b, row) : NULL))
                return 0;
    return 1;
}

static int buffers_survived(const facc_trial *trial)
{
    for (const buffer *b = trial->buffers; b < trial->buffers + trial->count; b++) {
        if (!is_filled(trial, b->block, bytes_before(b)) || !is_filled(trial, end_of(b), bytes_after(b)))
            return 0;
        if (b->watched ? memcmp(b->data, b->watched, b->bytes) != 0 : !b->scratch && !is_filled(trial, b->data, b->bytes))
            return 0;
    }
    return 1;
}

/* The RMS of the magnitudes of pairs, as a share of `level`. */
static double rms(const double *values, size_t count, double level)
{
    double energy = 0;
    for (size_t i = 0; i < count; i++)
        energy += (values[i] / level) * (values[i] / level);
    return sqrt(2 * energy / (double)count);
}

/* Whether no two neighbours together are beyond the limit. */
static int within(const double *values, size_t count, double limit)
{
    for (size_t i = 0; i < count; i += 2) {
        const double re = values[i], im = i + 1 < count ? values[i + 1] : 0;
        if (!is_finite(&re, FACC_F64) || !is_finite(&im, FACC_F64) || fabs(re) > limit || fabs(im) > limit)
            return 0;
        if (re * re + im * im > limit * limit)
            return 0;
    }
    return 1;
}

int facc_trial_judge(facc_trial *trial, const facc_dft *job, double tolerance)
{
    const side given = side_of(job, 0), wanted = side_of(job, 1);
    if (errno != UNTOUCHED_ERRNO || !tables_survived(trial))
        return 0;

    const double unit = rms(trial->wanted, numbers(wanted), trial->level);
    if (!visit(trial, job, 1, take_result) || !visit(trial, job, 0, take_sample) || !buffers_survived(trial))
        return 0;
    if (!within(trial->wanted, numbers(wanted), tolerance * unit))
        return 0;
    if (trial->is_impulse)
        return 1;

    /* A fault in one column is spread thinly over all bins; transformed back, it stands out. */
    const double total = (double)job->n * (job->rows && job->rows->planes ? (double)wanted.rows : 1);
    const double gain = fabs(job->scale) * total * (job->packing ? 2 : 1);
    return reference(trial, job, 1) && within(trial->signal, numbers(given), tolerance * gain);
}
