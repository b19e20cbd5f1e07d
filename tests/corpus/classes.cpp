// C++ as it is written. The C functions at the end let the tests call it.
// everywhere
// accelerated: dsp::transform in place on `a->data`
// accelerated: dsp::radix2<float,-1> sign -
// accelerated: dsp::radix2<double,1> sign +
// accelerated: dsp::Engine::run with a plan from `dsp::Engine::Engine`
// accelerated: dsp::halving in place
// kept: dsp::clipping ` at corpus/classes.cpp
#include <cmath>
#include <complex>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

static const std::map<std::string, int> greetings = {{"made before main", 1}};

namespace dsp {

typedef std::complex<double> Bin;

template <class T> static void reorder(T *a, size_t n)
{
    for (size_t i = 1, j = 0; i < n; i++) {
        size_t bit = n / 2;
        for (; j & bit; bit /= 2)
            j ^= bit;
        j ^= bit;
        if (i < j)
            std::swap(a[i], a[j]);
    }
}

int transform(int n) { return n + greetings.size(); }

void transform(std::vector<Bin> &a, bool back)
{
    const size_t n = a.size();
    if (n & (n - 1))
        throw std::invalid_argument("not a power of two");
    reorder(a.data(), n);
    for (size_t half = 1; half < n; half *= 2)
        for (size_t k = 0; k < half; k++) {
            const Bin w = std::exp(Bin(0, 1) * ((back ? M_PI : -M_PI) * k / half));
            for (size_t i = k; i < n; i += 2 * half) {
                const Bin t = w * a[i + half];
                a[i + half] = a[i] - t, a[i] += t;
            }
        }
}

template <class T, int Sign> void radix2(std::complex<T> *a, int n)
{
    reorder(a, n);
    for (int half = 1; half < n; half *= 2)
        for (int k = 0; k < half; k++) {
            const std::complex<T> w = std::polar(T(1), T(Sign * M_PI * k / half));
            for (int i = k; i < n; i += 2 * half) {
                const std::complex<T> t = w * a[i + half];
                a[i + half] = a[i] - t, a[i] += t;
            }
        }
}

template void radix2<double, 1>(std::complex<double> *, int);

class Engine {
public:
    explicit Engine(int points) : points_(points), roots_(points / 2)
    {
        for (int k = 0; k < points / 2; k++)
            roots_[k] = std::polar(1.0, -2 * M_PI * k / points);
    }
    void twice(std::complex<float> *a) const { run(a), run(a); }

private:
    void run(std::complex<float> *a) const
    {
        reorder(a, points_);
        for (int half = 1; half < points_; half *= 2)
            for (int i = 0; i < points_; i += 2 * half)
                for (int k = 0; k < half; k++) {
                    const std::complex<float> t = roots_[k * (points_ / 2 / half)] * a[i + k + half];
                    a[i + k + half] = a[i + k] - t, a[i + k] += t;
                }
    }
    int points_;
    std::vector<std::complex<float>> roots_;
};

namespace {
void halving(std::vector<Bin> &a)
{
    const size_t half = a.size() / 2;
    if (half == 0)
        return;
    std::vector<Bin> even(half), odd(half);
    for (size_t k = 0; k < half; k++)
        even[k] = a[2 * k], odd[k] = a[2 * k + 1];
    halving(even), halving(odd);
    for (size_t k = 0; k < half; k++) {
        const Bin t = std::polar(1.0, -M_PI * k / half) * odd[k];
        a[k] = even[k] + t, a[k + half] = even[k] - t;
    }
}
}

void clipping(std::vector<Bin> &a)
{
    for (Bin &z : a)
        z = std::abs(z) > 1e6 ? Bin(1e6) : z;
    transform(a, false);
}

}

/* Gives 1 if the call threw. The count of calls keeps these from being transforms themselves. */
volatile int cpp_calls;

extern "C" int cpp_vector(double *z, int n, int which)
{
    std::vector<dsp::Bin> a((dsp::Bin *)z, (dsp::Bin *)z + n);
    cpp_calls = n;
    try {
        which == 2 ? dsp::halving(a) : dsp::transform(a, which);
    } catch (const std::invalid_argument &) {
        return 1;
    }
    std::copy(a.begin(), a.end(), (dsp::Bin *)z);
    return 0;
}

extern "C" void cpp_array(float *z, int n, int by_class)
{
    cpp_calls = n;
    by_class ? dsp::Engine(n).twice((std::complex<float> *)z) : dsp::radix2<float, -1>((std::complex<float> *)z, n);
}
