#pragma once
#define REAL float
#include "radix2.h"

static inline void hidden_fft(float *z, int n)
{
    if (n % 3 == 0) {
        hidden_fft(z, n / 3);
        return;
    }
    radix2(z, z + 1, 2, n, -1);
}

static inline int hidden_line(void) { return __LINE__; }
