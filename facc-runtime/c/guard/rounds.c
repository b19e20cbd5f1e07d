/* A round of the first-call check: gives the original a signal, and compares its result with the back end's.

   The back end works in the job's own precision, on the plan that the call itself will use. Its error is about a
   hundredth of the least tolerance. The numbers pass through here in short pieces, as doubles. */
#include <errno.h>
#include <math.h>

#include "trial.h"

enum { UNTOUCHED_ERRNO = 7777, PIECE = 128 };

static void to_doubles(double *to, const void *from, size_t step, facc_scalar scalar, size_t count, double gain)
{
    if (scalar == FACC_F64 && step == 1 && gain == 1)
        memcpy(to, from, count * sizeof *to);
    else
        facc_convert(facc_passes_for(FACC_F64), to, 1, FACC_F64, from, (ptrdiff_t)step, scalar, count, gain);
}

static void from_doubles(void *to, size_t step, facc_scalar scalar, const double *from, size_t count, double gain)
{
    if (scalar == FACC_F64 && step == 1 && gain == 1)
        memcpy(to, from, count * sizeof *from);
    else
        facc_convert(facc_passes_for(FACC_F64), to, (ptrdiff_t)step, scalar, from, 1, FACC_F64, count, gain);
}

static size_t piece_length(size_t left) { return left < PIECE ? left : PIECE; }

/* The numbers of one side. Without gaps they go row by row: complex ones by pairs, and packed ones array by array. */

typedef struct { size_t rows, lanes, length; } side;

static side side_of(const facc_dft *job, int is_output)
{
    const facc_array *array = is_output ? &job->output : &job->input;
    return (side){job->rows ? job->rows->count : 1, array->im ? 2 : 1, facc_lane_length(job, is_output)};
}

static size_t numbers(side s) { return s.rows * s.lanes * s.length; }

/* Up to PIECE evenly spaced numbers in one of the original's buffers, and where they lie in `signal` or `wanted`. */
typedef struct {
    unsigned char *at;
    size_t step, count;
    facc_scalar scalar;
    char *own;
    size_t own_step;
} piece;

static unsigned char *place_of(const piece *p, size_t k) { return p->at + k * p->step * facc_width(p->scalar); }

/* Returns 0 to object. */
typedef int visitor(facc_trial *trial, const piece *p);

static int visit_lane(facc_trial *trial, piece p, size_t length, visitor *each)
{
    for (size_t left = length; left; left -= p.count) {
        p.count = piece_length(left);
        if (!each(trial, &p))
            return 0;
        if (left > p.count)
            p.at = place_of(&p, p.count), p.own += p.count * p.own_step * trial->scalar;
    }
    return 1;
}

static int visit(facc_trial *trial, const facc_dft *job, int is_output, visitor *each)
{
    const side s = side_of(job, is_output);
    const size_t lane_step = job->packing ? s.length : 1, own_step = job->packing ? 1 : s.lanes;
    for (size_t row = 0; row < s.rows; row++) {
        const facc_array array = facc_row(job, is_output, row);
        char *const own = (is_output ? trial->wanted : trial->signal) + row * s.lanes * s.length * trial->scalar;

        if (own_step == 2 && array.step == 2 && (const char *)array.im == (const char *)array.re + facc_width(array.scalar)) {
            if (!visit_lane(trial, (piece){(unsigned char *)array.re, 1, 0, array.scalar, own, 1}, 2 * s.length, each))
                return 0;
            continue;
        }
        for (size_t lane = 0; lane < s.lanes; lane++) {
            unsigned char *const at = (unsigned char *)(lane ? array.im : array.re);
            const piece first = {at, array.step, 0, array.scalar, own + lane * lane_step * trial->scalar, own_step};
            if (!visit_lane(trial, first, s.length, each))
                return 0;
        }
    }
    return 1;
}

/* The back end's result. */

static facc_relative transposed(const facc_relative *of)
{
    const int step = of->kin == FACC_MDCT || of->kin == FACC_DCT2 || of->kin == FACC_DST2 || of->kin == FACC_ROTATED_DST2 ? 1
        : of->kin == FACC_IMDCT || of->kin == FACC_DCT3 || of->kin == FACC_DST3 || of->kin == FACC_ROTATED_DST3 ? -1 : 0;
    return (facc_relative){.kin = (facc_kin)((int)of->kin + step), .edges = {of->edges[1], of->edges[0]}, .shifts = {of->shifts[1], of->shifts[0]}};
}

/* The job without gaps, from `signal` to `wanted`, or the way back. */
static int reference(facc_trial *trial, const facc_dft *job, int back)
{
    const side sides[2] = {side_of(job, 0), side_of(job, 1)};
    const facc_order orders[2] = {job->input.order, job->output.order};
    const char *const data[2] = {trial->signal, trial->wanted};
    facc_array arrays[2];
    facc_pitch pitches[2];
    for (int i = 0; i < 2; i++) {
        const char *im = sides[i].lanes == 1 ? NULL : data[i] + (job->packing ? sides[i].length : 1) * trial->scalar;
        arrays[i] = (facc_array){data[i], im, job->packing ? 1 : sides[i].lanes, trial->scalar, orders[i]};
        pitches[i] = (facc_pitch){sides[i].lanes * sides[i].length, 0, 0};
    }

    const facc_rows rows = {sides[0].rows, job->rows ? job->rows->planes : 0, pitches[back], pitches[!back]};
    facc_dft dense = {.n = job->n, .sign = back ? -job->sign : job->sign, .range = FACC_ANY_RANGE, .scale = back ? 1 : job->scale,
                      .input = arrays[back], .output = arrays[!back], .packing = job->packing, .rows = job->rows ? &rows : NULL,
                      .relative = job->relative, .library = trial->library};
    facc_relative other;
    if (back && job->relative) {
        other = transposed(job->relative), dense.relative = &other;
        dense.sign = other.kin == FACC_DFT ? dense.sign : job->sign;
    }
    trial->lacks_means |= !facc_run_any(&dense);
    return !trial->lacks_means;
}

/* Before a call. */

static int mark_as_used(facc_trial *trial, const piece *p)
{
    facc_buffer *b = facc_trial_buffer_at(trial, p->at);
    const size_t width = facc_width(p->scalar), span = (size_t)(place_of(p, p->count - 1) - p->at) + width;
    if (!b || span > (size_t)(b->fence.block + b->fence.bytes - p->at))
        return 0;

    b->holds_samples = 1;
    if (p->step * width <= b->fence.page_bytes)
        facc_fence_use(&b->fence, p->at, span);
    else if (b->fence.is_used)
        for (size_t k = 0; k < p->count; k++)
            facc_fence_use(&b->fence, place_of(p, k), width);
    return 1;
}

/* Whether each number of the input is one of the output too. */
static int is_in_place(const facc_dft *job)
{
    const facc_array *in = &job->input, *out = &job->output;
    if (job->packing || job->relative || in->re != out->re || in->im != out->im || in->step != out->step || in->scalar != out->scalar)
        return 0;
    return !job->rows || memcmp(&job->rows->input, &job->rows->output, sizeof(facc_pitch)) == 0;
}

static int set_up(facc_trial *trial, const facc_dft *job)
{
    trial->scalar = facc_working(job);
    const size_t given = facc_round_up(numbers(side_of(job, 0)) * trial->scalar);
    const size_t wanted = is_in_place(job) ? 0 : numbers(side_of(job, 1)) * trial->scalar;
    if (!(trial->signal = facc_trial_take(trial, given + wanted)))
        return 0;

    facc_prefer_large_pages(trial->signal, given + wanted);
    trial->wanted = wanted ? trial->signal + given : trial->signal;
    return visit(trial, job, 0, mark_as_used) && visit(trial, job, 1, mark_as_used);
}

/* From 23 bits. It is exact in a float, and at least one half either way, so that no column of the matrix is weakly tested. */
FACC_INLINE double noise_from(uint64_t bits)
{
    const uint64_t pattern = (bits >> 22 & 1) << 63 | (uint64_t)1022 << 52 | (bits & 0x3FFFFF) << 30;
    double number;
    memcpy(&number, &pattern, sizeof number);
    return number;
}

static void make_noise(facc_trial *trial, size_t count)
{
    uint64_t random = trial->random;
    for (size_t done = 0; done < count; done += PIECE) {
        double noise[PIECE];
        for (size_t k = 0; k < PIECE; k += 2) {
            random = random * 6364136223846793005u + 1442695040888963407u;
            noise[k] = noise_from(random >> 41), noise[k + 1] = noise_from(random >> 18);
        }
        from_doubles(trial->signal + done * trial->scalar, 1, trial->scalar, noise, piece_length(count - done), 1);
    }
    trial->random = random;
}

/* One pair at an odd place, where the most twiddle factors act. */
static void make_impulse(facc_trial *trial, size_t count)
{
    memset(trial->signal, 0, count * trial->scalar);
    if (count < 2)
        return;

    const size_t odd = (count / 16 * 5 + count % 16 * 5 / 16) | 1, pair = odd < count / 2 ? odd : count / 2 - 1;
    facc_store(trial->signal, 2 * pair, trial->scalar, 0.75);
    facc_store(trial->signal, 2 * pair + 1, trial->scalar, -0.5);
}

static int put_samples(facc_trial *trial, const piece *p)
{
    double samples[PIECE];
    to_doubles(samples, p->own, p->own_step, trial->scalar, p->count, 1);
    from_doubles(p->at, p->step, p->scalar, samples, p->count, trial->level);

    /* The signal is what the original gets, and integers are rounded. */
    if (!facc_is_float(p->scalar)) {
        to_doubles(samples, p->at, p->step, p->scalar, p->count, 1 / trial->level);
        from_doubles(p->own, p->own_step, trial->scalar, samples, p->count, 1);
    }
    return 1;
}

int facc_trial_arm_for(facc_library *library, facc_trial *trial, const facc_dft *job, int power)
{
    if (trial->lacks_means || (!trial->signal && !set_up(trial, job)))
        return 0;

    const int is_impulse = power == FACC_IMPULSE;
    const facc_scalar scalar = job->input.scalar;
    trial->library = library;
    trial->filling = is_impulse ? FACC_FILL_NAN : FACC_FILL_NUMBERS;
    trial->level = ldexp(1, !facc_is_float(scalar) ? 8 * (int)facc_width(scalar) - 3 : is_impulse ? 0 : power);

    facc_trial_fill(trial);
    (is_impulse ? make_impulse : make_noise)(trial, numbers(side_of(job, 0)));
    visit(trial, job, 0, put_samples);
    if (!reference(trial, job, 0))
        return 0;

    errno = UNTOUCHED_ERRNO;
    return 1;
}

/* After a call. */

/* By their bits, which no flag of the compiler can assume anything about. There must be room for one more number. */
static int are_finite(double *values, size_t count)
{
    values[count] = 0;
    return facc_passes_for(FACC_F64)->peak(values, (count + 1) / 2) < 0x7FF00000;
}

static void fill_places(const facc_trial *trial, const piece *p)
{
    const size_t width = facc_width(p->scalar);
    if (p->step == 1)
        facc_fill(p->at, p->count * width, trial->filling);
    else
        for (size_t k = 0; k < p->count; k++)
            facc_fill(place_of(p, k), width, trial->filling);
}

/* Turns wanted numbers into their errors, and makes their places fill again. */
static int take_results(facc_trial *trial, const piece *p)
{
    double found[PIECE + 1], errors[PIECE];
    to_doubles(found, p->at, p->step, p->scalar, p->count, 1 / trial->level);
    if (!are_finite(found, p->count))
        return 0;

    to_doubles(errors, p->own, p->own_step, trial->scalar, p->count, 1);
    for (size_t k = 0; k < p->count; k++)
        errors[k] -= found[k];
    from_doubles(p->own, p->own_step, trial->scalar, errors, p->count, 1);
    fill_places(trial, p);
    return 1;
}

/* Whether each sample is as it was, unless its place held a result too. */
static int samples_survived(const facc_trial *trial, const piece *p)
{
    const size_t width = facc_width(p->scalar);
    double samples[PIECE];
    union { float f32[PIECE]; double f64[PIECE]; int16_t i16[PIECE]; int32_t i32[PIECE]; } sent;
    to_doubles(samples, p->own, p->own_step, trial->scalar, p->count, 1);
    from_doubles(&sent, 1, p->scalar, samples, p->count, trial->level);
    if (p->step == 1 && (memcmp(p->at, &sent, p->count * width) == 0 || facc_is_filled(p->at, p->count * width, trial->filling)))
        return 1;

    for (size_t k = 0; k < p->count; k++)
        if (memcmp(place_of(p, k), (const char *)&sent + k * width, width) && !facc_is_filled(place_of(p, k), width, trial->filling))
            return 0;
    return 1;
}

/* Checks the samples, unless the original was free to overwrite them, and makes their places fill again. */
static int take_samples(facc_trial *trial, const piece *p)
{
    if (!facc_trial_buffer_at(trial, p->at)->scratch && !samples_survived(trial, p))
        return 0;
    fill_places(trial, p);
    return 1;
}

/* The RMS of the magnitudes of pairs. */
static double rms(const facc_trial *trial, const char *own, size_t count)
{
    double energies[4] = {0};
    for (size_t done = 0; done < count; done += PIECE) {
        const size_t length = piece_length(count - done);
        double values[PIECE + 3];
        to_doubles(values, own + done * trial->scalar, 1, trial->scalar, length, 1);
        values[length] = values[length + 1] = values[length + 2] = 0;
        for (size_t k = 0; k < length; k += 4)
            for (size_t j = 0; j < 4; j++)
                energies[j] += values[k + j] * values[k + j];
    }
    return sqrt(2 * (energies[0] + energies[1] + energies[2] + energies[3]) / (double)count);
}

/* Whether no two neighbours together are beyond the limit. */
static int within(const facc_trial *trial, const char *own, size_t count, double limit)
{
    for (size_t done = 0; done < count; done += PIECE) {
        const size_t length = piece_length(count - done);
        double values[PIECE + 1];
        to_doubles(values, own + done * trial->scalar, 1, trial->scalar, length, 1);
        if (!are_finite(values, length))
            return 0;

        /* Mostly the exponents alone tell. */
        const uint32_t peak = facc_passes_for(FACC_F64)->peak(values, (length + 1) / 2);
        if (ldexp(3, facc_exponent(peak, FACC_F64)) <= limit)
            continue;
        for (size_t k = 0; k < length; k += 2) {
            const double re = values[k], im = values[k + 1];
            if (fabs(re) > limit || fabs(im) > limit || re * re + im * im > limit * limit)
                return 0;
        }
    }
    return 1;
}

int facc_trial_judge(facc_trial *trial, const facc_dft *job, double tolerance)
{
    const side given = side_of(job, 0), wanted = side_of(job, 1);
    if (errno != UNTOUCHED_ERRNO || !facc_trial_rows_are_intact(trial))
        return 0;

    const double unit = rms(trial, trial->wanted, numbers(wanted));
    if (!visit(trial, job, 1, take_results))
        return 0;
    if (trial->wanted != trial->signal && !visit(trial, job, 0, take_samples))
        return 0;
    if (!facc_trial_is_intact(trial) || !within(trial, trial->wanted, numbers(wanted), tolerance * unit))
        return 0;
    if (trial->filling == FACC_FILL_NAN)
        return 1;

    /* A fault in one column is spread thinly over all bins; transformed back, it stands out. */
    const double total = (double)job->n * (job->rows && job->rows->planes ? (double)wanted.rows : 1);
    const double gain = fabs(job->scale) * total * (job->packing ? 2 : 1);
    return reference(trial, job, 1) && within(trial, trial->signal, numbers(given), tolerance * gain);
}
