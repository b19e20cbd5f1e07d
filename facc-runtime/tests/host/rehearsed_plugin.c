/* A shared library with the runtime inside, which tests the guards' flag as an adapter does. */
#include "support.h"

enum { POINTS = 4096 };

int transform(float *z) { return !facc_held && transforms(z, POINTS); }

int prepare(float *z)
{
    facc_begin_rehearsal();
    const int is_done = transform(z);
    return facc_end_rehearsal() && is_done;
}
