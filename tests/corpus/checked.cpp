// What current compilers and libraries add to plain C++: checks of each index, every form of `new`, and tests of a class.
// define: _GLIBCXX_ASSERTIONS
// define: _LIBCPP_HARDENING_MODE _LIBCPP_HARDENING_MODE_DEBUG
#include <cmath>
#include <new>
#include <vector>

namespace {

template <class Array> inline __attribute__((always_inline)) void butterflies(Array &z, int n)
{
    for (int t = 1, reversed = 0; t < n; t++) {
        int bit = n / 2;
        for (; reversed & bit; bit /= 2)
            reversed ^= bit;
        reversed |= bit;
        for (int part = 0; t < reversed && part < 2; part++)
            std::swap(z[2 * t + part], z[2 * reversed + part]);
    }
    for (int half = 1; half < n; half *= 2)
        for (int k = 0; k < half; k++) {
            const float c = (float)std::cos(M_PI * k / half), s = (float)-std::sin(M_PI * k / half);
            for (int a = 2 * k, b = a + 2 * half; b < 2 * n; a += 4 * half, b += 4 * half) {
                const float re = z[b] * c - z[b + 1] * s, im = z[b] * s + z[b + 1] * c;
                z[b] = z[a] - re, z[b + 1] = z[a + 1] - im, z[a] += re, z[a + 1] += im;
            }
        }
}

template <class Array> inline __attribute__((always_inline)) void through(Array &work, float *z, int n)
{
    for (int at = 0; at < 2 * n; at++)
        work[at] = z[at];
    butterflies(work, n);
    for (int at = 0; at < 2 * n; at++)
        z[at] = work[at];
}

}

extern "C" {

// accelerated: checked_fft in place on `z`
void checked_fft(float *z, int n)
{
    std::vector<float> work(2 * n);
    through(work, z, n);
}

// accelerated: overaligned_fft in place on `z`
void overaligned_fft(float *z, int n)
{
    float *work = new (std::align_val_t(64), std::nothrow) float[2 * n];
    through(work, z, n);
    ::operator delete[](work, std::align_val_t(64));
}

// accelerated: sized_delete_fft in place on `z`
void sized_delete_fft(float *z, int n)
{
    struct alignas(64) line { float numbers[16]; };
    std::vector<line> lines(n / 8 + 1);
    float *work = reinterpret_cast<float *>(lines.data());
    through(work, z, n);
}

// accelerated: nan_aware_fft in place on `z`
void nan_aware_fft(float *z, int n)
{
    for (int at = 0; at < 2 * n; at++)
        if (std::isnan(z[at]))
            return;
    butterflies(z, n);
}

// kept: flushing_fft some input may be treated differently
void flushing_fft(float *z, int n)
{
    for (int at = 0; at < 2 * n; at++)
        z[at] = std::isnormal(z[at]) ? z[at] : 0;
    butterflies(z, n);
}

}
