/* Chooses how a size is computed. */
#include "internal.h"

int facc_plan_init(facc_plan *plan, size_t n, facc_scalar scalar)
{
    if (n == 0 || n > FACC_MAX_POINTS)
        return 0;
    unsigned *reversed = NULL;
    if (facc_power_of_two(n)) {
        if (!(reversed = malloc(n * sizeof *reversed)))
            return 0;
        reversed[0] = 0;
        for (size_t k = 1; k < n; k++)
            reversed[k] = reversed[k / 2] / 2 + (unsigned)(k % 2 * (n / 2));
    }
    if (!facc_backend_kernel(n, scalar, &plan->kernel) && !facc_bluestein_kernel(n, scalar, &plan->kernel)) {
        free(reversed);
        return 0;
    }
    plan->reversed = reversed;
    plan->scratch_bytes = 64 + 2 * facc_room(n, scalar) + plan->kernel.scratch_bytes;
    return 1;
}
