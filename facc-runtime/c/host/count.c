/* Counts accelerated and fallback calls, under the `stats` feature. */
#include "../internal.h"

/* The counters of the adapters that have been called. `src/stats.rs` reads them. */
_Atomic(facc_counter *) facc2_counters;

void facc_count(facc_counter *counter, int accelerated)
{
    size_t *count = accelerated ? &counter->accelerated : &counter->fallback;
    atomic_fetch_add_explicit((atomic_size_t *)count, 1, memory_order_relaxed);

    atomic_size_t *is_listed = (atomic_size_t *)&counter->listed;
    if (atomic_load_explicit(is_listed, memory_order_relaxed) || atomic_exchange(is_listed, 1))
        return;

    facc_counter *head = atomic_load(&facc2_counters);
    do
        counter->next = head;
    while (!atomic_compare_exchange_weak(&facc2_counters, &head, counter));
}
