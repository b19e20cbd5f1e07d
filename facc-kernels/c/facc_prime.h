/* A middle pass of any odd radix up to FACC_MOST_PRIME, as a product with the folded matrix. For one type of vector.
   For each two outputs, `roots` has a cosine and a sine of each, for each folded input. */
FUNCTION uint32_t NAME(prime)(const facc_pass *pass, void *scratch, void *re, void *im, const void *gains)
{
    const size_t radix = pass->radix, half = radix / 2, stride = pass->stride;
    VECTOR folded[2 * FACC_MOST_PRIME];
    REAL *work = scratch;
    for (size_t group = pass->groups; group; group--, work += (radix - 1) * stride) {
        const REAL *twiddles = pass->table;
        for (size_t i = pass->count; i; i--, work += 2 * LANES, twiddles += 2 * LANES * (radix - 1)) {
            const VECTOR first_re = LOAD(work), first_im = LOAD(work + LANES);
            VECTOR total_re = first_re, total_im = first_im, *to = folded;
            for (size_t j = 1; j <= half; j++, to += 4) {
                const REAL *x = work + j * stride, *y = work + (radix - j) * stride;
                const REAL *v = twiddles + 2 * LANES * (j - 1), *w = twiddles + 2 * LANES * (radix - j - 1);
                const VECTOR a_re = SUB(MUL(LOAD(x), LOAD(v)), MUL(LOAD(x + LANES), LOAD(v + LANES)));
                const VECTOR a_im = ADD(MUL(LOAD(x), LOAD(v + LANES)), MUL(LOAD(x + LANES), LOAD(v)));
                const VECTOR b_re = SUB(MUL(LOAD(y), LOAD(w)), MUL(LOAD(y + LANES), LOAD(w + LANES)));
                const VECTOR b_im = ADD(MUL(LOAD(y), LOAD(w + LANES)), MUL(LOAD(y + LANES), LOAD(w)));
                to[0] = ADD(a_re, b_re), to[1] = ADD(a_im, b_im), to[2] = SUB(a_re, b_re), to[3] = SUB(a_im, b_im);
                total_re = ADD(total_re, to[0]), total_im = ADD(total_im, to[1]);
            }
            STORE(work, total_re), STORE(work + LANES, total_im);
            const REAL *root = pass->roots;
            for (size_t k = 1; k <= half; k += 2) {
                VECTOR a = first_re, b = first_im, c = ALL(0), d = c, e = a, f = b, g = c, h = c;
                for (const VECTOR *from = folded; from < to; from += 4, root += 4) {
                    a = ADD(a, MUL(from[0], ALL(root[0]))), b = ADD(b, MUL(from[1], ALL(root[0])));
                    c = ADD(c, MUL(from[2], ALL(root[1]))), d = ADD(d, MUL(from[3], ALL(root[1])));
                    e = ADD(e, MUL(from[0], ALL(root[2]))), f = ADD(f, MUL(from[1], ALL(root[2])));
                    g = ADD(g, MUL(from[2], ALL(root[3]))), h = ADD(h, MUL(from[3], ALL(root[3])));
                }
                /* If the second output is past the middle, it is the mirror of the first, and both are written twice. */
                REAL *low = work + k * stride, *high = work + (radix - k) * stride;
                STORE(low + stride, SUB(e, h)), STORE(low + stride + LANES, ADD(f, g));
                STORE(high - stride, ADD(e, h)), STORE(high - stride + LANES, SUB(f, g));
                STORE(low, SUB(a, d)), STORE(low + LANES, ADD(b, c)), STORE(high, ADD(a, d)), STORE(high + LANES, SUB(b, c));
            }
        }
    }
    return 0;
}
