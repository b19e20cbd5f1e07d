/* Tells the adapters of sums which vectors to use. */
#include "../internal.h"

#ifdef FACC_GNU
#include "facc_sums.h"

int facc2_vector_level(void)
{
    if (atomic_load_explicit(&facc_is_off, memory_order_relaxed) || FACC_STANDS_ASIDE)
        return -1;
#if FACC_HAS_WIDE_LEVELS
    if (facc_processor_has(FACC_HAS_AVX512) && !facc_processor_has(FACC_LOWERS_CLOCK))
        return 2;
    return facc_processor_has(FACC_HAS_AVX2);
#else
    return 0;
#endif
}

#endif
