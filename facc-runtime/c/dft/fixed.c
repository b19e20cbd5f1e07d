/* Integer transforms: computed in floating point in scratch, and written back only if the original
   would not have overflowed. */
#include <math.h>
#include <string.h>

#include "../internal.h"

const char facc2_with_integers = 1;

/* `widen` and `narrow` move `count` numbers, and `loudest` gives the largest square of a magnitude. */
#define CONVERSIONS(name, REAL, BITS, WHOLE) \
    FACC_INLINE void widen_##name(REAL *restrict to, size_t to_step, const WHOLE *restrict from, size_t step, size_t count) \
    { \
        for (size_t k = 0; k < count; k++) \
            to[k * to_step] = (REAL)from[k * step]; \
    } \
    FACC_INLINE void narrow_##name(WHOLE *restrict to, size_t step, const REAL *restrict from, size_t from_step, size_t count) \
    { \
        for (size_t k = 0; k < count; k++) \
            to[k * step] = (WHOLE)(from[k * from_step] + (from[k * from_step] < 0 ? (REAL)-0.5 : (REAL)0.5)); \
    } \
    /* Squares are compared by their bits, which the compiler can vectorise. */ \
    static double loudest_##name(const REAL *pairs, size_t count) \
    { \
        BITS most = 0, bits; \
        REAL square; \
        for (size_t k = 0; k < count; k++) { \
            square = pairs[2 * k] * pairs[2 * k] + pairs[2 * k + 1] * pairs[2 * k + 1]; \
            memcpy(&bits, &square, sizeof bits); \
            most = bits > most ? bits : most; \
        } \
        return memcpy(&square, &most, sizeof most), square; \
    }
CONVERSIONS(q15, float, int32_t, int16_t)
CONVERSIONS(q31, double, int64_t, int32_t)

FACC_INLINE void move(void *numbers, size_t spacing, facc_scalar working, void *lane, size_t step, facc_scalar scalar,
                      size_t count, int back)
{
    if (working == FACC_F32)
        back ? narrow_q15(lane, step, numbers, spacing, count) : widen_q15(numbers, spacing, lane, step, count);
    else if (scalar == FACC_I32)
        back ? narrow_q31(lane, step, numbers, spacing, count) : widen_q31(numbers, spacing, lane, step, count);
    else
        for (size_t k = 0; k < count; k++)
            back ? facc_store(lane, k * step, scalar, facc_load(numbers, k * spacing, working))
                 : facc_store(numbers, k * spacing, working, facc_load(lane, k * step, scalar));
}

/* Between one side of the job and its copy. The compiler vectorises the steps that it can see. */
FACC_INLINE void move_side(const facc_array *copy, const facc_array *array, size_t count, int back)
{
    const int adjacent = array->step == 2 && (const char *)array->im == (const char *)array->re + facc_width(array->scalar);
    if (copy->step == 2 && adjacent) {
        move((void *)copy->re, 1, copy->scalar, (void *)array->re, 1, array->scalar, 2 * count, back);
        return;
    }
    for (int lane = 0; lane < 1 + (array->im != NULL); lane++) {
        void *numbers = (void *)(lane ? copy->im : copy->re), *whole = (void *)(lane ? array->im : array->re);
        if (copy->step == 1 && array->step == 1)
            move(numbers, 1, copy->scalar, whole, 1, array->scalar, count, back);
        else
            move(numbers, copy->step, copy->scalar, whole, array->step, array->scalar, count, back);
    }
}

static facc_array copy_of(const facc_dft *job, const facc_array *array, size_t count, facc_scalar scalar, char *at)
{
    if (!job->packing)
        return (facc_array){at, at + scalar, 2, scalar, array->order};
    return (facc_array){at, array->im ? at + count * scalar : NULL, 1, scalar, array->order};
}

/* The largest magnitude. Any two real numbers may meet as the parts of one. */
static double loudest(const facc_dft *job, const facc_array *copy, size_t count)
{
    const facc_scalar scalar = copy->scalar;
    if (!job->packing)
        return sqrt(scalar == FACC_F32 ? loudest_q15(copy->re, count) : loudest_q31(copy->re, count));
    const size_t numbers = copy->im ? 2 * count : count;
    facc_store(copy->re, numbers, scalar, 0);
    uint64_t bits = facc_passes_for(scalar)->peak(copy->re, (numbers + 1) / 2);
    union { uint32_t bits; float value; } single = {(uint32_t)bits};
    union { uint64_t bits; double value; } twice = {bits << 32 | 0xFFFFFFFF};
    return sqrt(2) * (scalar == FACC_F32 ? single.value : twice.value);
}

int facc_run_fixed(const facc_dft *job, facc_scalar scalar, const facc_plan *plan)
{
    const size_t given = facc_lane_length(job, 0), wanted = facc_lane_length(job, 1);
    const size_t planned = facc_round_up(plan->scratch_bytes), room = facc_room(given + 1, scalar);
    char *work = facc_claim(64 + planned + room + facc_room(wanted + 1, scalar));
    if (!work)
        return 0;
    facc_dft line = *job;
    line.input = copy_of(job, &job->input, given, scalar, work + planned);
    line.output = copy_of(job, &job->output, wanted, scalar, work + planned + room);
    move_side(&line.input, &job->input, given, 0);
    if (!facc_line(&line, scalar, plan, work, 0))
        return facc_unclaim(work, 0);

    const double scale = fabs(job->scale), gain = scale * (double)job->n, most = job->output.scalar == FACC_I16 ? 32767 : 2147483647.0;
    const double output = loudest(job, &line.output, wanted);
    const int is_safe = output <= most
        && (output / (scale < 1 ? scale : 1) <= job->headroom->output
            || loudest(job, &line.input, given) * (gain > 1 ? gain : 1) <= job->headroom->input);
    if (is_safe)
        move_side(&line.output, &job->output, wanted, 1);
    return facc_unclaim(work, is_safe);
}
