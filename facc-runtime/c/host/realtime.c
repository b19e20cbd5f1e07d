/* The real-time mode, in which nothing new is prepared, and the rehearsals that prepare for it. */
#include "memory.h"

static atomic_int is_real_time;

void facc_set_real_time(int is_on) { atomic_store(&is_real_time, is_on != 0); }

int facc_may_prepare(void) { return !atomic_load(&is_real_time) || facc_this_thread()->rehearsals > 0; }

void facc_begin_rehearsal(void)
{
    facc_thread *thread = facc_this_thread();
    if (thread->rehearsals++ == 0)
        thread->most_bytes = 0;

    /* Without a block of its own, each of the thread's calls says how much it needs. */
    thread->scratch = NULL;
}

int facc_end_rehearsal(void)
{
    facc_thread *thread = facc_this_thread();
    const int is_reserved = facc_reserve_scratch(thread->most_bytes);
    thread->rehearsals--;
    return is_reserved;
}
