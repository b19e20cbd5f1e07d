/* A small DFT as a product with its matrix, folded on its symmetry. For one type of vector, and at least
   LANES points. For each vector of bins, the table has each column's cosines and then its sines. */
FUNCTION int NAME(dense)(size_t n, const void *table, const void *input, void *output, const facc_call *call)
{
    enum { STEP = LANES / 2 };
    const size_t half = n / 2;
    const REAL *x = input, *w = table, *gains = (const REAL *)&call->gains;
    REAL *y = output, sums[FACC_MOST_DENSE], differences[FACC_MOST_DENSE];
    const VECTOR before = PAIR_AT(gains), after = PAIR_AT(gains + 2);
    const VECTOR zeroth = MUL(before, PAIR_AT(x));
    NAME(peak) peak = {0};
    WATCH(zeroth);
    for (size_t done = 0; done < half; done += STEP) {
        const size_t j = done + STEP > half ? half - STEP : done;
        const VECTOR low = LOAD(x + 2 * (j + 1)), mirrored = LOAD(x + 2 * (n - j - STEP));
        const VECTOR high = SHUFFLE(mirrored, mirrored, BACKWARDS), difference = MUL(before, SUB(low, high));
        WATCH(low);
        WATCH(mirrored);
        STORE(sums + 2 * j, MUL(before, ADD(low, high)));
        STORE(differences + 2 * j, SWAP(difference));
    }
    if (!facc_is_within(HIGHEST(peak), call->window))
        return 0;
    if (n % 2 == 0)
        sums[n - 2] /= 2, sums[n - 1] /= 2;
    VECTOR total = zeroth;
    for (size_t done = 0; done < half; done += STEP) {
        const size_t k = done + STEP > half ? half - STEP : done;
        /* Two sums side by side are quicker, and round less. */
        VECTOR even = zeroth, odd = ALL(0), other_even = odd, other_odd = odd, other_total = odd;
        total = zeroth;
        size_t j = 0;
        for (; j + 1 < half; j += 2, w += 4 * LANES) {
            const VECTOR a = PAIR_AT(sums + 2 * j), b = PAIR_AT(sums + 2 * j + 2);
            even = ADD(even, MUL(a, LOAD(w))), other_even = ADD(other_even, MUL(b, LOAD(w + 2 * LANES)));
            odd = ADD(odd, MUL(PAIR_AT(differences + 2 * j), LOAD(w + LANES)));
            other_odd = ADD(other_odd, MUL(PAIR_AT(differences + 2 * j + 2), LOAD(w + 3 * LANES)));
            total = ADD(total, a), other_total = ADD(other_total, b);
        }
        if (j < half) {
            const VECTOR a = PAIR_AT(sums + 2 * j);
            other_even = ADD(other_even, MUL(a, LOAD(w))), other_total = ADD(other_total, a);
            other_odd = ADD(other_odd, MUL(PAIR_AT(differences + 2 * j), LOAD(w + LANES)));
            w += 2 * LANES;
        }
        even = ADD(even, other_even), odd = ADD(odd, other_odd), total = ADD(total, other_total);
        const VECTOR high = MUL(after, SUB(even, odd));
        STORE(y + 2 * (k + 1), MUL(after, ADD(even, odd)));
        STORE(y + 2 * (n - k - STEP), SHUFFLE(high, high, BACKWARDS));
    }
    STORE(sums, total);
    y[0] = gains[2] * sums[0], y[1] = gains[3] * sums[1];
    return 1;
}
