// Transforms that report errors through the streams of C++, and that share a constant which is computed at first use.
#include "stages.h"
#include <cmath>
#include <cstdio>
#include <iostream>
#include <sstream>
#include <stdexcept>

#define TRANSFORM \
    REORDER(float, EVEN, ODD, n) \
    STAGES(float, EVEN, ODD, n, -1)

// FACC knows only the streams of libstdc++.
#ifdef __GLIBCXX__
#define COMPLAIN(n) std::cerr << "streamed: " << n << " is no power of two" << std::endl
#define THROW(n) \
    std::ostringstream message; \
    message << n << " is no power of two"; \
    throw std::invalid_argument(message.str())
#else
#define COMPLAIN(n) std::fprintf(stderr, "streamed: %d is no power of two\n", n)
#define THROW(n) throw std::invalid_argument("no power of two")
#endif

extern "C" {

// accelerated: streamed_complaint complex DFT
int streamed_complaint(float *z, int n)
{
    if (n < 1 || n > 256 || (n & (n - 1))) {
        COMPLAIN(n);
        return -1;
    }
    TRANSFORM
    return 0;
}

// accelerated: streamed_exception complex DFT
void streamed_exception(float *z, int n)
{
    if (n < 1 || n > 256 || (n & (n - 1))) {
        THROW(n);
    }
    TRANSFORM
}

float streamed_angle(int k, int span)
{
    static const double half_turn = std::acos(-1);
    return half_turn * k / span;
}

// accelerated: streamed_with_late_constant complex DFT
void streamed_with_late_constant(float *z, int n)
{
    if (n > 256)
        return;
    REORDER(float, EVEN, ODD, n)
    for (int span = 1; 2 * span <= n; span *= 2)
        for (int k = 0; k < span; k++) {
            float c = std::cos(streamed_angle(k, span)), s = -std::sin(streamed_angle(k, span));
            for (int a = k; a + span < n; a += 2 * span)
                BUTTERFLY(float, EVEN, ODD, a, a + span, c, s)
        }
}
}
