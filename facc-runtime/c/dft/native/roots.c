/* Roots of unity by their series, so that tables need no libm and do not depend on its version. */
#include "native.h"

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
