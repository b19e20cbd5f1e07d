/* Asks the processor once. Only gcc and clang compile code that needs the answer. */
#include "processor.h"

#if defined __x86_64__ && defined FACC_GNU

atomic_uint facc_abilities;

typedef struct { unsigned a, b, c, d; } registers;

static registers cpuid(unsigned leaf)
{
    registers r;
    __asm__("cpuid" : "=a"(r.a), "=b"(r.b), "=c"(r.c), "=d"(r.d) : "a"(leaf), "c"(0));
    return r;
}

/* A bit for each kind of register that the system saves. This is `xgetbv`, which an old assembler does not know. */
static unsigned saved_registers(void)
{
    unsigned low, high;
    __asm__ volatile(".byte 0x0F, 0x01, 0xD0" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}

static int has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

static unsigned ask(void)
{
    enum { FMA = 1 << 12, OSXSAVE = 1 << 27, AVX = 1 << 28 };
    enum { AVX2 = 1 << 5, AVX512F = 1 << 16, AVX512DQ = 1 << 17, AVX512FP16 = 1 << 23 };
    const unsigned AVX512BW_AND_VL = 3u << 30;
    enum { YMM = 0x06, ZMM = 0xE6, START_OF_INTELS_NAME = 0x756E6547 };

    const registers maker = cpuid(0);
    if (maker.a < 7 || !has_all(cpuid(1).c, FMA | OSXSAVE | AVX))
        return 0;

    const registers extended = cpuid(7);
    const unsigned saved = saved_registers();
    if (!has_all(saved, YMM) || !has_all(extended.b, AVX2))
        return 0;
    if (!has_all(saved, ZMM) || !has_all(extended.b, AVX512F | AVX512DQ | AVX512BW_AND_VL))
        return FACC_HAS_AVX2;

    const int lowers_clock = maker.b == START_OF_INTELS_NAME && !has_all(extended.d, AVX512FP16);
    return FACC_HAS_AVX2 | FACC_HAS_AVX512 | (lowers_clock ? FACC_LOWERS_CLOCK : 0);
}

unsigned facc_find_abilities(void)
{
    const unsigned found = FACC_IS_KNOWN | ask();
    atomic_store(&facc_abilities, found);
    return found;
}

#endif
