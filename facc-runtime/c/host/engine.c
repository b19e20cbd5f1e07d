/* Lets one call at a time have the accelerator. Any other does not wait, but goes to software. */
#include <stdatomic.h>

#include "../internal.h"

static atomic_flag is_taken = ATOMIC_FLAG_INIT;

char *facc2_engine_begin(char *fixed, size_t bytes)
{
    if (atomic_load_explicit(&facc_is_off, memory_order_relaxed) || atomic_flag_test_and_set_explicit(&is_taken, memory_order_acquire))
        return NULL;
#ifndef FACC_BARE
    if (!(fixed = facc_claim(64 + bytes)))
        atomic_flag_clear_explicit(&is_taken, memory_order_release);
#endif
    return (void)bytes, fixed;
}

int facc2_engine_end(char *work, int done)
{
#ifndef FACC_BARE
    facc_unclaim(work, done);
#endif
    atomic_flag_clear_explicit(&is_taken, memory_order_release);
    return (void)work, done;
}
