/* Which instruction set a size gets: under the program's switch, and on a processor that lowers its clock for 512 bits. */
#include "native.h"
#include "support.h"

static facc_isa isa_for(size_t n)
{
    facc_recipe recipe;
    REQUIRE(facc_native_estimate(n, FACC_F32, &recipe) > 0);
    return recipe.isa;
}

int main(int count, char **arguments)
{
    REQUIRE(count == 2 && choose_back_end(arguments));
#ifdef __x86_64__
    const facc_isa narrower = facc_native_has(FACC_AVX2) ? FACC_AVX2 : FACC_SSE2;
    const facc_isa widest = facc_native_has(FACC_AVX512) ? FACC_AVX512 : narrower;

    facc_clock = FACC_CLOCK_STAYS;
    REQUIRE(isa_for(1024) == widest && isa_for(32768) == widest);
    facc_clock = FACC_CLOCK_DROPS;
    REQUIRE(isa_for(64) == narrower && isa_for(1024) == narrower && isa_for(32768) == widest);
    REQUIRE(facc_native_has(widest));

    facc_set_widest_vectors(512);
    REQUIRE(isa_for(1024) == widest);
    facc_set_widest_vectors(256);
    REQUIRE(isa_for(1024) == narrower && isa_for(32768) == narrower && !facc_native_has(FACC_AVX512));
    facc_set_widest_vectors(128);
    REQUIRE(isa_for(1024) == FACC_SSE2 && !facc_native_has(FACC_AVX2));
#else
    facc_set_widest_vectors(128);
    REQUIRE(isa_for(1024) == (facc_native_has(FACC_NEON) ? FACC_NEON : FACC_PLAIN));
#endif
}
