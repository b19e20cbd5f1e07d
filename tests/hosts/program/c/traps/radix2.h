/* The body of a transform. Each file beside this one adds something to it that means one thing on x86-64 Linux, and another
   on some other target. */
#include <math.h>
#include <stddef.h>
#include <stdlib.h>

/* Counts what an adapter must not leave out. */
extern int effects;

#ifndef TURNS
#define TURNS(k, length) ((double)(k) / (length))
#endif

#define RADIX2(z, n, sign) \
    for (int i = 1, j = 0; i < n; i++) { \
        int bit = n >> 1; \
        for (; j & bit; bit >>= 1) \
            j ^= bit; \
        j ^= bit; \
        if (i < j) { \
            const float re = z[2 * i], im = z[2 * i + 1]; \
            z[2 * i] = z[2 * j], z[2 * i + 1] = z[2 * j + 1], z[2 * j] = re, z[2 * j + 1] = im; \
        } \
    } \
    for (int half = 1; half < n; half *= 2) \
        for (int k = 0; k < half; k++) { \
            const double angle = (sign) * 6.283185307179586 * TURNS(k, 2 * half); \
            const float c = (float)cos(angle), s = (float)sin(angle); \
            for (int a = 2 * k, b = a + 2 * half; b < 2 * n; a += 4 * half, b += 4 * half) { \
                const float re = z[b] * c - z[b + 1] * s, im = z[b] * s + z[b + 1] * c; \
                z[b] = z[a] - re, z[b + 1] = z[a + 1] - im, z[a] += re, z[a + 1] += im; \
            } \
        }
