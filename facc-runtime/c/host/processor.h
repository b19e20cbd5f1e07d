/* What an x86-64 processor and its system can do. `__builtin_cpu_supports` would need a symbol of libgcc's, which musl and
   macOS may lack. */
#ifndef FACC_PROCESSOR_H
#define FACC_PROCESSOR_H

#include <stdatomic.h>

#include "facc.h"

#define facc_abilities facc2_abilities
#define facc_find_abilities facc2_find_abilities

/* AVX2 counts only with FMA, and AVX-512 only with its DQ, BW and VL instructions. Intel's cores lower their clock for 512-bit
   arithmetic, up to Ice Lake and Rocket Lake. */
enum { FACC_IS_KNOWN = 1, FACC_HAS_AVX2 = 2, FACC_HAS_AVX512 = 4, FACC_LOWERS_CLOCK = 8 };

extern atomic_uint facc_abilities;
unsigned facc_find_abilities(void);

FACC_INLINE int facc_processor_has(unsigned ability)
{
    const unsigned known = atomic_load_explicit(&facc_abilities, memory_order_relaxed);
    return ((FACC_LIKELY(known) ? known : facc_find_abilities()) & ability) != 0;
}

#endif
