// Objects that are made empty, and sized by a method. The C function at the end lets the tests call them.
// everywhere
// accelerated: Resized::run with a plan from `Resized::Resized` and `Resized::resize`
#include <vector>
#define REAL float
#include "tabled.h"

class Resized {
public:
    Resized() : points_(0), gain_(1) {}
    void resize(int points)
    {
        roots_.resize(points_ = points);
        fill_roots(roots_.data(), points, -1);
    }
    void amplify(const double &gain) { gain_ = gain; }
    void run(float *z) const
    {
        with_roots(z, points_, roots_.data(), 1);
        for (int k = 0; k < 2 * points_; k++)
            z[k] *= gain_;
    }

private:
    int points_;
    float gain_;
    std::vector<float> roots_;
};

volatile int resized_calls;

extern "C" void resized_call(float *z, int n, double gain)
{
    resized_calls = n;
    Resized fft;
    fft.resize(2 * n), fft.resize(n), fft.amplify(gain);
    fft.run(z);
}
