#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "../facc_model.h"
#include "facc_powerquad.h"

static int32_t in[2 * 1024], out[2 * 1024];
static int sdk_calls;

#ifdef WITH_SDK
void PQ_Init(facc_pq_registers *base) { (void)base, sdk_calls++, FACC_PQ_SYSCON->clock_set = FACC_PQ_SYSCON->reset_clear = FACC_PQ_GATE; }

#define SDK(name, command) \
    void name(facc_pq_registers *base, uint32_t length, const void *input, void *output) \
    { \
        sdk_calls++, memset((void *)base->general, 0, sizeof base->general); \
        base->in_base = (uintptr_t)input, base->out_base = (uintptr_t)output, base->length = length, base->control = command; \
    }
SDK(PQ_TransformCFFT, FACC_PQ_FORWARD)
SDK(PQ_TransformIFFT, FACC_PQ_INVERSE)
SDK(PQ_TransformRFFT, FACC_PQ_REAL)
enum { SDK_CALLS = 7 };
#else
enum { SDK_CALLS = 0 };
#endif

/* Runs NXP's real samples as they are and as pairs. Gives how many numbers are off, each by one at most. */
static int misses(const int32_t *samples, const int32_t *bins, size_t n, int prescale)
{
    int most = 0;
    for (size_t step = 1; step <= 2; step++) {
        int count = 0;
        memset(in, 0, sizeof in);
        for (size_t t = 0; t < n; t++)
            in[step * t] = samples[t];
        assert(facc_pq_transform(step == 1 ? FACC_PQ_REAL : FACC_PQ_FORWARD, FACC_PQ_INT32, in, out, n, prescale));
        for (size_t at = 0; at < 2 * n; at++)
            assert(abs(out[at] - bins[at]) <= 1), count += out[at] != bins[at];
        most = count > most ? count : most;
    }
    return most;
}

/* NXP's example of the inverse. How the device rounds there is not known, and the model does it otherwise. */
static void published_inverse(void)
{
    static const int32_t bins[64] = {
        100, 0, 76, -50, 29, -62, -1, -34, 10, -3, 42, -8, 51, -47, 12, -84, -50, -70, -82, -4, -46, 67,
        40, 82, 109, 17, 98, -86, 5, -147, -110, -113, -160, 0, -110, 113, 5, 147, 98, 86, 109, -17, 40, -83,
        -46, -67, -82, 4, -50, 70, 12, 84, 51, 47, 42, 8, 10, 3, -1, 34, 29, 62, 76, 50};
    static const int32_t samples[64] = {
        9, 0, 29, 0, 9, 0, 29, 0, -51, -1, 69, -1, -1, 0, -1, 0, 0, -1, 0, -1, 0, -1, 0, -1, 0, -1, 0, -1, 0, -1, 0, -1,
        0, -1, 0, -1, 0, -1, 0, -1, 0, -1, 0, -1, 0, -1, 0, -1, 0, -1, 0, -1, 0, 0, 0, -1, 0, 0, -1, 0, -1, 0};
    assert(facc_pq_transform(FACC_PQ_INVERSE, FACC_PQ_INT32, bins, out, 32, 0));

    int count = 0;
    for (size_t at = 0; at < 64; at++) {
        assert(abs(out[at] - samples[at]) <= 1);
        count += out[at] != samples[at];
    }
    assert(count == 37);
}

/* The two forward vectors of NXP's examples for the PowerQuad. */
static void published_vectors(void)
{
    static const int32_t samples[32] = {10, 30, 10, 30, -50, 70}, bins[64] = {
        100, 0, 76, -50, 29, -62, -1, -34, 10, -3, 42, -8, 51, -47, 12, -84, -50, -70, -82, -4, -46, 67,
        40, 82, 109, 17, 98, -86, 5, -147, -110, -113, -160, 0, -110, 112, 5, 146, 98, 86, 109, -17, 40, -83,
        -46, -68, -82, 4, -50, 70, 12, 82, 51, 46, 42, 6, 10, 2, -1, 33, 29, 61, 77, 49};
    assert(misses(samples, bins, 32, 5) <= 2);
    int32_t wave[512], lines[1024] = {[0] = 768, [512] = -256};
    for (int t = 0; t < 512; t++)
        wave[t] = 1 + t % 2;
    assert(misses(wave, lines, 512, 9) == 0);

    /* The inverse divides by n too. */
    int16_t z[32] = {[2] = 1600};
    assert(facc_pq_transform(FACC_PQ_INVERSE, FACC_PQ_INT16, z, z, 16, 0) && z[0] == 100 && z[9] == 100);
    assert(facc_pq_transform(FACC_PQ_FORWARD, FACC_PQ_INT16, z, z, 16, 4) && abs(z[2] - 1600) < 16);
    assert(sdk_calls == SDK_CALLS);
}

static void expect_rejection(unsigned command, unsigned format, const void *input, void *output, size_t n, int prescale)
{
    const unsigned before = facc_model.rejections;
    assert(!facc_pq_transform(command, format, input, output, n, prescale) && facc_model.rejections == before + 1);
}

static void mistakes(void)
{
    memset(in, 0, sizeof in);
    for (const size_t *n = (const size_t[]){8, 48, 1024, 0}; *n; n++)
        expect_rejection(FACC_PQ_FORWARD, FACC_PQ_INT32, in, out, *n, 0);
    expect_rejection(FACC_PQ_FORWARD, FACC_PQ_INT16, (char *)in + 2, out, 16, 0);
    expect_rejection(FACC_PQ_FORWARD, FACC_PQ_INT16, in, (char *)out + 2, 16, 0);
    expect_rejection(FACC_PQ_FORWARD, FACC_PQ_INT32, in, in + 2, 16, 0);
    expect_rejection(FACC_PQ_REAL, FACC_PQ_INT32, in, in, 16, 0);
    in[5] = (1 << 26) - 1;
    assert(facc_pq_transform(FACC_PQ_FORWARD, FACC_PQ_INT32, in, out, 16, 0));
    expect_rejection(FACC_PQ_FORWARD, FACC_PQ_INT32, in, out, 16, 1);
    in[5]++;
    expect_rejection(FACC_PQ_FORWARD, FACC_PQ_INT32, in, out, 16, 0);
    expect_rejection(FACC_PQ_FORWARD, FACC_PQ_INT16, (int16_t[32]){30000, 0, 30000}, out, 16, 4);
    in[5] = 0;
}

static void sharing(void)
{
    const unsigned runs = facc_model.runs;
    FACC_PQ->control = FACC_PQ_BUSY;
    assert(!facc_pq_transform(FACC_PQ_FORWARD, FACC_PQ_INT32, in, out, 16, 0) && facc_model.runs == runs);
    FACC_PQ->control = 0, facc_model.failures = 1;
    assert(!facc_pq_transform(FACC_PQ_FORWARD, FACC_PQ_INT32, in, out, 16, 0));

    facc_pq_word *settings[] = {&FACC_PQ->out_base, &FACC_PQ->out_format, &FACC_PQ->tmp_base, &FACC_PQ->tmp_format,
                                &FACC_PQ->in_base, &FACC_PQ->in_format, &FACC_PQ->length};
    for (unsigned index = 0; index < 7; index++)
        *settings[index] = 100 + index;
    assert(facc_pq_transform(FACC_PQ_FORWARD, FACC_PQ_INT32, in, out, 16, 0));
    for (unsigned index = 0; index < 7; index++)
        assert(*settings[index] == 100 + index);
}

int main(void)
{
    published_vectors();
    published_inverse();
    mistakes();
    sharing();
}
