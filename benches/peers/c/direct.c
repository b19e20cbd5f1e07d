/* Calls FACC's runtime as an adapter does, but at any size. */
#include "facc.h"

/* n / 2 + 1 interleaved bins. An odd length has no last bin of its own, and takes only the first four runs. */
#define BINS(count)                                 \
    {{2, 2}, count, {                               \
        {0, {0, 2}, 2, FACC_INNER, FACC_RE, 1.0},   \
        {0, {0, 3}, 2, FACC_INNER, FACC_IM, 1.0},   \
        {0, {0, 0}, 0, FACC_FIRST, FACC_RE, 1.0},   \
        {0, {0, 1}, 0, FACC_FIRST, FACC_IM, 0.0},   \
        {0, {2, 0}, 0, FACC_LAST, FACC_RE, 1.0},    \
        {0, {2, 1}, 0, FACC_LAST, FACC_IM, 0.0},    \
    }}

static const facc_packing packings[2] = {BINS(6), BINS(4)};

static facc_array array(const char *data, int is_real, size_t width)
{
    return (facc_array){data, is_real ? NULL : data + width, is_real ? 1 : 2, width == 4 ? FACC_F32 : FACC_F64, FACC_NATURAL};
}

/* Returns 0 if the runtime refuses. */
int direct_run(const void *input, void *output, size_t n, int sign, int is_real, size_t width)
{
    return facc_run(&(facc_dft){
        .n = n,
        .sign = sign,
        .range = 80,
        .scale = 1.0,
        .input = array(input, is_real, width),
        .output = array(output, is_real, width),
        .packing = is_real ? &packings[n % 2] : NULL,
    });
}
