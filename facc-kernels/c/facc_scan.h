/* The range check of a batch: whether each of so many rows is certainly in the window. For one type of vector. A row has
   `length` numbers, at least LANES, and lies `pitch` from the one before. */

/* The lanes' peaks over so many numbers. Four are kept, since each must wait for itself. */
FUNCTION FACC_ALWAYS_INLINED NAME(peak) NAME(peak_of)(const REAL *numbers, size_t count)
{
    NAME(peak) a = MAGNITUDE(LOAD(numbers + count - LANES)), b = a, c = a, d = a;
    size_t at = 0;
    for (; at + 4 * LANES <= count; at += 4 * LANES) {
        a = HIGHER(a, MAGNITUDE(LOAD(numbers + at)));
        b = HIGHER(b, MAGNITUDE(LOAD(numbers + at + LANES)));
        c = HIGHER(c, MAGNITUDE(LOAD(numbers + at + 2 * LANES)));
        d = HIGHER(d, MAGNITUDE(LOAD(numbers + at + 3 * LANES)));
    }
    for (; at + LANES < count; at += LANES)
        a = HIGHER(a, MAGNITUDE(LOAD(numbers + at)));

    a = HIGHER(a, b), c = HIGHER(c, d);
    return HIGHER(a, c);
}

FUNCTION int NAME(scan)(const void *input, size_t rows, size_t length, size_t pitch, facc_window window)
{
    const REAL *first = input;
    const int has_gaps = pitch != length && rows > 1;
    NAME(peak) peak = NAME(peak_of)(first, has_gaps ? length : rows * length);
    for (size_t row = 1; has_gaps && row < rows; row++) {
        const NAME(peak) own = NAME(peak_of)(first + row * pitch, length);
        peak = HIGHER(peak, own);
    }

    const int highest = (int)HIGHEST(peak);
    if (highest > window.most || rows == 1)
        return facc_is_within((uint32_t)highest, window);

    /* No row is too faint if there is one place in their middles at which none is. */
    const REAL *middle = first + (length - LANES) / 2 / LANES * LANES;
    NAME(peak) is_faint = {0};
    for (size_t row = 0; row < rows; row++)
        is_faint = MARK_BELOW(is_faint, MAGNITUDE(LOAD(middle + row * pitch)), window.least);
    peak = UNMARKED(is_faint);
    return HIGHEST(peak) != 0;
}
