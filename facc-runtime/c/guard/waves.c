/* Tables of sines and cosines that the caller computes. They are known by their values, to within rounding. */
#include <float.h>
#include <math.h>

#include "../internal.h"

/* An angle that is computed in the table's own type is off by a few times its epsilon, and so is its sine. */
enum { EPSILONS = 16 };

static double entry(facc_wave wave, size_t period, size_t index)
{
    const int has_pairs = wave == FACC_ROOTS || wave == FACC_INVERSE_ROOTS;
    const size_t step = has_pairs ? index / 2 : index;
    const double angle = 2 * FACC_PI * (double)(step % period) / (double)period;
    if (wave == FACC_COSINES || (has_pairs && index % 2 == 0))
        return cos(angle);
    return wave == FACC_SINES || wave == FACC_INVERSE_ROOTS ? sin(angle) : -sin(angle);
}

void facc_fill_wave(void *table, facc_scalar scalar, facc_wave wave, size_t period, size_t bytes)
{
    for (size_t index = 0; index < bytes / scalar; index++)
        facc_store(table, index, scalar, entry(wave, period, index));
}

int facc_is_wave(const void *table, facc_scalar scalar, facc_wave wave, size_t period, size_t offset, size_t bytes)
{
    if ((size_t)table % scalar)
        return 0;
    const double limit = EPSILONS * (scalar == FACC_F32 ? FLT_EPSILON : DBL_EPSILON);
    for (size_t index = offset / scalar; index < (offset + bytes) / scalar; index++)
        if (!(fabs(facc_load(table, index, scalar) - entry(wave, period, index)) <= limit))
            return 0;
    return 1;
}
