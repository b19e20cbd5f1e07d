// A class template behind `void *`, whose passes swap two arrays and copy the result with the standard library.
#include <algorithm>
#include <cmath>

template <class T> class Swapping {
    int n;
    T *work;

public:
    explicit Swapping(int n) : n(n), work(new T[2 * n]) {}
    virtual ~Swapping() { delete[] work; }
    T first() const { return work[0]; }

    void run(T *z)
    {
        T *from = z, *to = work;
        for (int half = n / 2, step = 1; half > 0; half /= 2, step *= 2) {
            for (int k = 0; k < half; k++)
                for (int j = 0; j < step; j++) {
                    T c = std::cos(M_PI * k / half), s = std::sin(M_PI * k / half);
                    T *a = from + 2 * (j + step * k), *b = a + 2 * step * half, *sum = to + 2 * (j + 2 * step * k);
                    T x = a[0] - b[0], y = a[1] - b[1];
                    sum[0] = a[0] + b[0], sum[1] = a[1] + b[1];
                    sum[2 * step] = x * c + y * s, sum[2 * step + 1] = y * c - x * s;
                }
            T *done = to;
            to = from, from = done;
        }
        if (from != z)
            std::copy(&from[0], &from[2 * n], z);
    }
};

extern "C" {
// accelerated: swapped_fft complex DFT
void *swapped_new(int n) { return new Swapping<float>(n); }
void swapped_free(void *plan) { delete static_cast<Swapping<float> *>(plan); }
void swapped_fft(void *plan, float *z) { static_cast<Swapping<float> *>(plan)->run(z); }
}
