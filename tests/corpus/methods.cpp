// Regions in C++. The C functions at the end let the tests call their hosts.
// everywhere
#include <cmath>
#include <complex>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#define STAGES(Number, z, n)                                                          \
    for (size_t i = 1, j = 0; i < n; i++) {                                           \
        size_t bit = n / 2;                                                           \
        for (; j & bit; bit /= 2)                                                     \
            j ^= bit;                                                                 \
        j ^= bit;                                                                     \
        if (i < j)                                                                    \
            swap(z[i], z[j]);                                                         \
    }                                                                                 \
    for (size_t span = 1; span < n; span *= 2)                                        \
        for (size_t top = 0; top + 2 * span <= n; top += 2 * span)                    \
            for (size_t k = 0; k < span; k++) {                                       \
                const Number turned = z[top + span + k] * exp(Number(0, -M_PI * k / span)); \
                z[top + span + k] = z[top + k] - turned;                              \
                z[top + k] += turned;                                                 \
            }

namespace hosts {

// accelerated: hosts::padded in place on `bins->data`
/* It resizes its vector, has names of its own, and has something to destroy if the loops throw. */
void padded(const std::vector<float> &samples, std::vector<std::complex<double>> &bins)
{
    using std::swap;
    typedef std::complex<double> Number;
    const std::vector<Number> wide(samples.begin(), samples.end());
    size_t n = 1;
    while (n < wide.size())
        n *= 2;
    bins = wide;
    bins.resize(n);
    STAGES(Number, bins, n)
    if (bins.empty())
        throw std::length_error("no bins");
}

class Meter {
public:
    Meter(const double *x, double *re, double *im, int size) : size(size), x(x, x + size), re(re), im(im) {}
    double peak();
    double shrinking_peak();
    double weighted_peak(const double &weight);

private:
    double largest() const;
    void count_row() { size -= ++rows == 100000; }

    int rows = 0, size;
    std::vector<double> x;
    double *re, *im;
};

double Meter::largest() const
{
    double most = 0;
    for (int k = 0; k < size; k++)
        most = std::fmax(most, std::hypot(re[k], im[k]));
    return most;
}

// accelerated: hosts::Meter::peak A real DFT of `size`
/* Its numbers and arrays are members, with and without `this`. */
double Meter::peak()
{
    rows = 0;
    for (int k = 0; k < size; k++) {
        re[k] = this->im[k] = 0;
        for (int t = 0; t < this->size; t++) {
            re[k] += x[t] * std::cos(2 * M_PI * (k * t % size) / size);
            im[k] -= x[t] * std::sin(2 * M_PI * (k * t % size) / size);
        }
    }
    return largest();
}

// kept: hosts::Meter::shrinking_peak
/* Once in a long while, its size changes during the loops. */
double Meter::shrinking_peak()
{
    for (int k = 0; k < size; k++) {
        re[k] = im[k] = 0;
        for (int t = 0; t < size; t++) {
            re[k] += x[t] * std::cos(2 * M_PI * (k * t % size) / size);
            im[k] -= x[t] * std::sin(2 * M_PI * (k * t % size) / size);
        }
        count_row();
    }
    return largest();
}

// kept: hosts::Meter::weighted_peak could not be shown to compute the same
/* Its weight may be one of the bins that it writes. */
double Meter::weighted_peak(const double &weight)
{
    for (int k = 0; k < size; k++) {
        re[k] = im[k] = 0;
        for (int t = 0; t < size; t++) {
            re[k] += weight * x[t] * std::cos(2 * M_PI * (k * t % size) / size);
            im[k] -= weight * x[t] * std::sin(2 * M_PI * (k * t % size) / size);
        }
    }
    return largest();
}

// accelerated: hosts::Spectrum<float>::first in place on `z->data` (interleaved float)
// accelerated: hosts::Spectrum<double>::first in place on `z->data` (interleaved double)
/* Its instances share their text, and a name of the class. It takes a class that no adapter could. */
template <class Real> struct Spectrum {
    typedef std::complex<Real> Number;
    std::vector<Number> z;

    Real first(std::string name, size_t n)
    {
        using std::swap;
        z.resize(n);
        STAGES(Number, z, n)
        return z[name.size()].real();
    }
};

#define SUMS(x, y, n)                                                   \
    for (int k = 0; k < n; k++) {                                       \
        sum = 0;                                                        \
        for (int t = 0; t < n; t++)                                     \
            sum += x[t] * std::polar(1.0, -2 * M_PI * (k * t % n) / n); \
        y[k] = sum;                                                     \
    }

// accelerated: hosts::declared_early A complex DFT of `n` points
// kept: hosts::read_late it writes to `sum`
/* These have a complex variable from before the loops, and the second reads it after them. */
double declared_early(std::complex<double> *x, std::complex<double> *y, int n)
{
    std::complex<double> sum;
    std::puts("early");
    SUMS(x, y, n)
    return std::abs(y[0]);
}

double read_late(std::complex<double> *x, std::complex<double> *y, int n)
{
    std::complex<double> sum;
    SUMS(x, y, n)
    return std::abs(sum);
}

double cos(double angle) { return std::cos(angle); }

struct Bent {
    static double cos(double angle) { return angle == 1000 ? 0 : std::cos(angle); }
    double first(const double *x, double *re, double *im, int n);
};

// kept: hosts::Bent::first could not be shown to compute the same
/* Outside the class, `cos` names another function. */
double Bent::first(const double *x, double *re, double *im, int n)
{
    for (int k = 0; k < n; k++) {
        re[k] = im[k] = 0;
        for (int t = 0; t < n; t++) {
            re[k] += x[t] * cos(2 * M_PI * (k * t % n) / n);
            im[k] -= x[t] * std::sin(2 * M_PI * (k * t % n) / n);
        }
    }
    return re[0];
}

} // namespace hosts

volatile int methods_calls;

/* Gives the number of bins. */
extern "C" size_t padded_call(const float *x, size_t count, std::complex<double> *z)
{
    methods_calls = 1;
    std::vector<std::complex<double>> bins;
    hosts::padded(std::vector<float>(x, x + count), bins);
    std::copy(bins.begin(), bins.end(), z);
    return bins.size();
}

extern "C" double meter_call(const double *x, double *re, double *im, int size)
{
    methods_calls = 2;
    return hosts::Meter(x, re, im, size).peak();
}

template <class Real> static void spectrum_of(std::complex<Real> *z, size_t n)
{
    hosts::Spectrum<Real> spectrum;
    spectrum.z.assign(z, z + n);
    methods_calls = spectrum.first("", n) > 0;
    std::copy(spectrum.z.begin(), spectrum.z.end(), z);
}

extern "C" void spectra_call(std::complex<float> *narrow, std::complex<double> *wide, size_t n)
{
    spectrum_of(narrow, n);
    spectrum_of(wide, n);
}
