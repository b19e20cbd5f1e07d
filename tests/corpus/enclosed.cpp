// Objects with a work array, inside a library whose callers see only C. Only their transforms may look into it.
// everywhere
// accelerated: Enclosed<float>::run complex DFT
// accelerated: enclosed_core complex DFT
// kept: Peeked::run also uses
// kept: Adopted::run also uses
#include <vector>
#define REAL float
#define with_roots enclosed_core
#include "tabled.h"

static void through(float *work, const float *roots, float *z, int n)
{
    for (int k = 0; k < 2 * n; k++)
        work[k] = z[k];
    with_roots(work, n, roots, 1);
    for (int k = 0; k < 2 * n; k++)
        z[k] = work[k];
}

#define PLAN(T) \
private: \
    std::vector<T> roots_, work_; \
public: \
    void resize(int n) { roots_.resize(n), work_.resize(2 * n), fill_roots(roots_.data(), n, -1); }

template <class T> class Enclosed {
    PLAN(T)
    void run(T *z) { through(work_.data(), roots_.data(), z, work_.size() / 2); }
};

// A getter shows the last spectrum.
class Peeked {
    PLAN(float)
    void run(float *z) { through(work_.data(), roots_.data(), z, work_.size() / 2); }
    float last(int k) const { return work_[k]; }
};

// Whoever gives it a work array may keep a pointer into that.
class Adopted {
    PLAN(float)
    void run(float *z) { through(work_.data(), roots_.data(), z, work_.size() / 2); }
    void adopt(std::vector<float> &work) { work_ = static_cast<std::vector<float> &&>(work); }
};

volatile int enclosed_calls;

// Returns three times the real part of bin 1, of which two parts come from work arrays.
extern "C" float enclosed_call(float *z, int n)
{
    enclosed_calls = n;
    std::vector<float> first(z, z + 2 * n), second(first), lent(2 * n);
    const float *inside = lent.data();

    Enclosed<float> enclosed;
    Peeked peeked;
    Adopted adopted;
    enclosed.resize(n), peeked.resize(n), adopted.resize(n), adopted.adopt(lent);
    enclosed.run(z), peeked.run(first.data()), adopted.run(second.data());
    return z[2] + peeked.last(2) + inside[2];
}
