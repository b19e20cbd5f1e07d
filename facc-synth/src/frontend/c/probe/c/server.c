/* The part of the server that is alike on every system: it counts steps, and computes the reference transforms. */
#include "probe.h"

#include <errno.h>
#include <string.h>

#include "facc.h"

void (*dispatch)(long long entry, word *arguments, word *result);
uint64_t steps_left = UINT64_MAX, steps_given = UINT64_MAX;
volatile int under_test;

void tell_word(uint64_t value) { tell(&value, sizeof value); }

void *allocate_zeros(size_t bytes)
{
    void *start = allocate_aligned(16, bytes);
    if (!start)
        give_up(END_EATS_MEMORY);
    return memset(start, 0, bytes);
}

void __sanitizer_cov_trace_pc(void)
{
    if (steps_left-- == 0)
        give_up(END_HANGS);
}

uint64_t run_counted(int64_t entry, word *arguments, word *result, uint64_t budget, int *sets_errno)
{
    enum { UNTOUCHED_ERRNO = 7777 };
    /* Steps decide. CPU time only stops code that is not counted. */
    start_timer(20 + budget / 10000000);
    steps_left = steps_given = budget, under_test = 1;
    errno = UNTOUCHED_ERRNO;
    dispatch(entry, arguments, result);
    *sets_errno = errno != UNTOUCHED_ERRNO;
    under_test = 0;
    return budget - steps_left;
}

/* The request is the rows, their length, the sign, whether the columns are transformed too, and the samples. */
void reference_dft(word *request)
{
    size_t count = request[0].integer, n = request[1].integer;
    facc_array array = {request + 4, request + 5, 2, FACC_F64, FACC_NATURAL};
    facc_rows rows = {count, (size_t)request[3].integer, {2 * n, 0, 0}, {2 * n, 0, 0}};
    if (!facc_run(&(facc_dft){n, (int)request[2].integer, 1000, 1, array, array, .rows = count > 1 ? &rows : NULL}))
        memset(request + 4, 0xFF /* NaN */, 16 * n * count);
    tell(request + 4, 16 * n * count);
}
