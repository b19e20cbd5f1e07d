/* Places the parts of a plan of passes in scratch. */
#include "facc_recipe.h"

unsigned facc_lay_out(const facc_recipe *recipe, size_t width, size_t lanes, facc_pass *passes)
{
    const size_t first = recipe->radix[0], blocks = facc_blocks(first, lanes);
    const size_t step = first % lanes ? (first < lanes ? first : first - lanes) : lanes;
    size_t points = first, extent = 2 * blocks * lanes, stretch = points;
    unsigned inner = 0;
    for (unsigned level = 1; level < recipe->count; level++) {
        const int is_inner = 2 * points * width < (size_t)1 << recipe->block;
        const size_t stride = extent + (!is_inner && recipe->padded ? 64 / width : 0);
        passes[level] = (facc_pass){stretch / first * blocks, 1, stride, points, first < lanes ? 2 * first - lanes : lanes, 2 * step,
                                    2 * step + 2 * (first < lanes ? first : lanes), 0, 0, recipe->radix[level], 0, 0,
                                    2 * points * width * recipe->radix[level] >= FACC_MANY_TWIDDLES};
        points *= recipe->radix[level], extent = stride * recipe->radix[level];
        if (is_inner)
            inner = level, stretch = points;
    }
    for (unsigned level = 1; level <= inner; level++)
        passes[level].groups = stretch / passes[level].gap / recipe->radix[level];
    const size_t columns = points / first, pairs = (lanes + 1) / 2;
    passes[0] = (facc_pass){.count = (columns + pairs - 1) / pairs, .gap = columns};
    return inner;
}
