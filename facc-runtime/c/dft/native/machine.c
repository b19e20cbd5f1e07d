/* Which instruction sets this machine has, and for which sizes they are worth using. */
#include <stdatomic.h>

#include "../../host/processor.h"
#include "native.h"

#if defined __x86_64__ && defined FACC_GNU && !defined FACC_GENERIC
#define ASKS_THE_PROCESSOR
#endif

/* A core that lowers its clock for 512-bit arithmetic stalls for some microseconds, and then runs all code more slowly
   for about a millisecond. A shorter transform than this saves less than that costs. */
enum { LEAST_LONG_BURST = 32768 };

/* Zero until the program has set it. */
static atomic_uint widest_bits;

void facc_set_widest_vectors(unsigned bits) { atomic_store(&widest_bits, bits ? bits : 1); }

static int is_allowed(facc_isa isa)
{
    const unsigned bits = atomic_load_explicit(&widest_bits, memory_order_relaxed);
    return bits == 0 || bits >= (isa == FACC_AVX512 ? 512u : isa == FACC_AVX2 ? 256u : 0);
}

int facc_native_has(facc_isa isa)
{
    if ((unsigned)isa >= FACC_ISAS || !(facc_isas >> isa & 1) || !is_allowed(isa))
        return 0;
#ifdef ASKS_THE_PROCESSOR
    if (isa == FACC_AVX2 || isa == FACC_AVX512)
        return facc_processor_has(isa == FACC_AVX2 ? FACC_HAS_AVX2 : FACC_HAS_AVX512);
#endif
    return 1;
}

#ifdef __x86_64__
atomic_int facc_clock;

static facc_clock_habit find_clock_habit(void)
{
#ifdef ASKS_THE_PROCESSOR
    if (facc_processor_has(FACC_LOWERS_CLOCK))
        return FACC_CLOCK_DROPS;
#endif
    return FACC_CLOCK_STAYS;
}

static int lowers_clock_for_512_bits(void)
{
    if (atomic_load(&facc_clock) == FACC_CLOCK_UNKNOWN)
        atomic_store(&facc_clock, find_clock_habit());
    return atomic_load(&facc_clock) == FACC_CLOCK_DROPS;
}
#else
static int lowers_clock_for_512_bits(void) { return 0; }
#endif

int facc_isa_suits(facc_isa isa, size_t n)
{
    if (!facc_native_has(isa))
        return 0;
    return isa != FACC_AVX512 || n >= LEAST_LONG_BURST || atomic_load(&widest_bits) || !lowers_clock_for_512_bits();
}
