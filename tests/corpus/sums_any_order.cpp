// Sums in C++ that may be reordered. The compensated one must not be.
// sums in any order
// accelerated: reordered_dot a dot product
// accelerated: Bank<float>::run a filter or a correlation, summed in `float`
// accelerated: Bank<double>::run a filter or a correlation, summed in `double`
#include <cstddef>
#include <vector>

extern "C" float reordered_dot(const float *a, const float *b, int n)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

extern "C" float compensated_dot(const float *a, const float *b, int n)
{
    float sum = 0, lost = 0;
    for (int i = 0; i < n; i++) {
        const float term = a[i] * b[i] - lost, next = sum + term;
        lost = next - sum - term;
        sum = next;
    }
    return sum;
}

template <class T> struct Bank {
    std::vector<T> taps;

    void run(const std::vector<T> &in, std::vector<T> &out) const
    {
        for (std::size_t i = 0; i < out.size(); ++i) {
            T sum = 0;
            for (std::size_t k = 0; k < taps.size(); ++k)
                sum += taps[k] * in[i + k];
            out[i] = sum;
        }
    }
};

template <class T> static T last_of_ramp(int outputs, int taps)
{
    Bank<T> bank{std::vector<T>(taps, 2)};
    std::vector<T> in(outputs + taps), out(outputs);
    for (std::size_t i = 0; i < in.size(); ++i)
        in[i] = i;
    bank.run(in, out);
    return out.back();
}

extern "C" double filtered_ramps(int outputs, int taps)
{
    return last_of_ramp<float>(outputs, taps) + last_of_ramp<double>(outputs, taps);
}
