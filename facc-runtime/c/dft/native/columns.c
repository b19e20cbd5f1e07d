/* Plans the passes down the columns of a grid. */
#include "native.h"

/* Takes the radix out of the rest as often as it goes. */
static void add_passes(facc_column_plan *plan, size_t *rest, unsigned char radix)
{
    for (; *rest % radix == 0; *rest /= radix)
        plan->radix[plan->count++] = radix;
}

int facc_plan_columns(facc_column_plan *plan, size_t n, facc_scalar scalar, const facc_allocator *memory)
{
    *plan = (facc_column_plan){0};
    if (n < 2 || n > FACC_MOST_COLUMN)
        return 1;

    /* Only a first pass has radix 16. It is taken where that saves a pass. */
    const int twos = facc_log2(n & (~n + 1));
    size_t rest = n;
    if (twos >= 4 && twos % 3 == 1)
        plan->radix[plan->count++] = 16, rest /= 16;

    static const unsigned char radices[] = {8, 5, 4, 3, 2};
    for (size_t index = 0; index < sizeof radices; index++)
        add_passes(plan, &rest, radices[index]);
    if (rest > 1)
        plan->count = 0;
    if (plan->count < 2)
        return 1;

    void *roots = facc_take(memory, 2 * n * scalar);
    if (roots)
        facc_put_roots(roots, n, facc_roots_from(0, 1, n, scalar), scalar);
    return (plan->roots = roots) != NULL;
}
