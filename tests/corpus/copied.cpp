// Transforms that take a vector by value. The C function at the end lets the tests call them.
// everywhere
// accelerated: moved_fft to a new `std::vector`
// accelerated: copied_halves to a new `std::vector`
// kept: copied_and_saved returns memory
#include <cmath>
#include <complex>
#include <vector>

typedef std::complex<double> Number;
typedef std::vector<Number> Signal;

/* It returns the very block that it was given. */
Signal moved_fft(Signal z)
{
    const size_t n = z.size();
    for (size_t i = 1, j = 0; i < n; i++) {
        size_t bit = n / 2;
        for (; j & bit; bit /= 2)
            j ^= bit;
        j ^= bit;
        if (i < j)
            std::swap(z[i], z[j]);
    }
    for (size_t span = 1; span < n; span *= 2)
        for (size_t top = 0; top + 2 * span <= n; top += 2 * span)
            for (size_t k = 0; k < span; k++) {
                const Number turned = z[top + span + k] * std::polar(1.0, -M_PI * k / span);
                z[top + span + k] = z[top + k] - turned;
                z[top + k] += turned;
            }
    return z;
}

#define HALVES(name, z, bins)                                                \
    const size_t half = z.size() / 2;                                        \
    if (half == 0)                                                           \
        return z;                                                            \
    Signal even, odd, bins(2 * half);                                        \
    for (size_t t = 0; t < 2 * half; t++)                                    \
        (t % 2 ? odd : even).push_back(z[t]);                                \
    even = name(even), odd = name(odd);                                      \
    for (size_t k = 0; k < half; k++) {                                      \
        const Number turned = odd[k] * std::polar(1.0, -M_PI * k / half);    \
        bins[k] = even[k] + turned, bins[half + k] = even[k] - turned;       \
    }

Signal copied_halves(Signal z)
{
    HALVES(copied_halves, z, bins)
    return bins;
}

Signal saved_signal;

/* Its copy outlives the call. */
Signal copied_and_saved(Signal z)
{
    HALVES(copied_and_saved, z, bins)
    saved_signal.swap(z);
    return bins;
}

volatile int copied_calls;

/* Moves a vector with room for `spare` more numbers into the transform. Gives the room of the result, or -1 if that
   lies in another block. */
extern "C" long copied_call(Number *z, size_t n, size_t spare)
{
    copied_calls = 1;
    Signal samples;
    samples.reserve(n + spare);
    samples.assign(z, z + n);
    const Number *block = samples.data();

    const Signal bins = moved_fft(std::move(samples));
    std::copy(bins.begin(), bins.end(), z);
    return bins.data() == block ? (long)(bins.capacity() - n) : -1;
}
