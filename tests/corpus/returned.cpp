// Transforms that return a new vector. The C function at the end lets the tests call them.
// everywhere
// accelerated: returned_fft to a new `std::vector`
// kept: roomy_fft room to spare
#include <cmath>
#include <vector>

typedef std::vector<float> Signal;

#define TRANSFORM(from, to)                                                      \
    for (size_t k = 0, n = from.size() / 2; k < n; k++)                          \
        for (size_t t = 0; t < n; t++) {                                         \
            const float c = cos(2 * M_PI * (k * t % n) / n), s = -sin(2 * M_PI * (k * t % n) / n); \
            to[2 * k] += from[2 * t] * c - from[2 * t + 1] * s;                  \
            to[2 * k + 1] += from[2 * t] * s + from[2 * t + 1] * c;              \
        }

Signal returned_fft(const Signal &samples)
{
    Signal bins(samples.size());
    TRANSFORM(samples, bins)
    return bins;
}

/* Its caller can see that the vector has room to spare. */
Signal roomy_fft(const Signal &samples)
{
    Signal bins(samples.size() + 8);
    bins.resize(samples.size());
    TRANSFORM(samples, bins)
    return bins;
}

volatile int returned_calls;

/* Gives the capacity of the result. */
extern "C" size_t returned_call(float *z, size_t count, int is_roomy)
{
    returned_calls = is_roomy;
    const Signal samples(z, z + count), bins = is_roomy ? roomy_fft(samples) : returned_fft(samples);
    for (size_t k = 0; k < bins.size(); k++)
        z[k] = bins[k];
    return bins.capacity();
}
