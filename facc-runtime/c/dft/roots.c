/* Roots of unity by their series, so that tables need no libm and do not depend on its version. */
#include "roots.h"

facc_number facc_root_of_unity(uint64_t k, uint64_t n)
{
    static const facc_wide inverse_factorials[] = {
        1, 1, 1.0L / 2, 1.0L / 6, 1.0L / 24, 1.0L / 120, 1.0L / 720, 1.0L / 5040, 1.0L / 40320, 1.0L / 362880,
        1.0L / 3628800, 1.0L / 39916800, 1.0L / 479001600, 1.0L / 6227020800, 1.0L / 87178291200,
        1.0L / 1307674368000, 1.0L / 20922789888000, 1.0L / 355687428096000, 1.0L / 6402373705728000,
        1.0L / 121645100408832000,
    };
    /* The nearest quarter turn is exact, and leaves at most an eighth. */
    const uint32_t turn = (uint32_t)(k < n ? k : k % n), whole = (uint32_t)n, quarter = (8 * turn + whole) / (2 * whole);
    const facc_wide angle = (facc_wide)1.57079632679489661923L * (int32_t)(4 * turn - quarter * whole) / (int32_t)whole;
    const facc_wide square = angle * angle;
    facc_wide cos = 0, sin = 0;
    for (int power = 18; power > 0; power -= 2)
        cos = inverse_factorials[power] - square * cos, sin = inverse_factorials[power + 1] - square * sin;
    cos = 1 - square * cos, sin = angle - angle * square * sin;
    switch (quarter % 4) {
    case 0: return (facc_number){cos, -sin};
    case 1: return (facc_number){-sin, -cos};
    case 2: return (facc_number){-cos, sin};
    default: return (facc_number){sin, cos};
    }
}

facc_roots facc_roots_from(uint64_t first, uint64_t step, uint64_t n, facc_scalar scalar)
{
    return (facc_roots){first, step, n, facc_root_of_unity(step, n), scalar};
}

/* Each root is the one before, turned. The products need a type with more digits than the table has. */
#define TURN_ON(name, WIDE) \
    static void name(facc_pair *to, size_t count, facc_number first, facc_number turn) \
    { \
        const WIDE cos = (WIDE)turn.re, sin = (WIDE)turn.im; \
        WIDE re = (WIDE)first.re, im = (WIDE)first.im; \
        for (size_t k = 0; k < count; k++) { \
            const WIDE next_re = re * cos - im * sin; \
            to[k] = (facc_pair){(double)re, (double)im}; \
            im = re * sin + im * cos, re = next_re; \
        } \
    }
TURN_ON(turn_for_floats, double)
TURN_ON(turn_for_doubles, facc_wide)

void facc_next_roots(facc_roots *roots, facc_pair *to, size_t count)
{
    if (roots->scalar == FACC_F32) {
        turn_for_floats(to, count, facc_root_of_unity(roots->next, roots->n), roots->turn);
    } else if (sizeof(facc_wide) > sizeof(double)) {
        turn_for_doubles(to, count, facc_root_of_unity(roots->next, roots->n), roots->turn);
    } else {
        for (size_t k = 0; k < count; k++) {
            const facc_number root = facc_root_of_unity(roots->next + k * roots->step, roots->n);
            to[k] = (facc_pair){(double)root.re, (double)root.im};
        }
    }
    roots->next += count * roots->step;
}

void facc_put_roots(void *table, size_t count, facc_roots roots, facc_scalar scalar)
{
    for (size_t done = 0; done < count; done += FACC_ROOTS_AT_ONCE) {
        facc_pair some[FACC_ROOTS_AT_ONCE];
        const size_t length = count - done < FACC_ROOTS_AT_ONCE ? count - done : FACC_ROOTS_AT_ONCE;
        facc_next_roots(&roots, some, length);
        for (size_t k = 0; k < length; k++)
            facc_put_pair(table, 2 * (done + k), 1, scalar, some[k]);
    }
}
