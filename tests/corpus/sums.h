/* Quadratic transforms for the cases that have one inside another function. */
#include "stages.h"
#include <stdio.h>

#define ANGLE(k, t, n) (2 * M_PI * ((k) * (t) % (n)) / (n))

/* Bin `k` of the interleaved array `x`. */
#define BIN(real, imaginary, x, n) \
    real = imaginary = 0; \
    for (int t = 0; t < (n); t++) { \
        float c = cos(ANGLE(k, t, n)), s = sin(ANGLE(k, t, n)); \
        real += x[2 * t] * c - x[2 * t + 1] * s, imaginary += x[2 * t] * s + x[2 * t + 1] * c; \
    }

/* Transforms `z` by way of a copy. It is one statement, so no shorter region leaves the copying out. */
#define THROUGH_IF(copies, work, n) \
    for (int k = 0; k < (n); k++) { \
        for (int i = 0; k == 0 && (copies) && i < 2 * (n); i++) \
            work[i] = z[i]; \
        BIN(EVEN(k), ODD(k), work, n) \
    }

#define THROUGH(work, n) THROUGH_IF(1, work, n)

/* No region reaches across this. */
#define APART printf("%s", "")
