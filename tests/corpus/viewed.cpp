// Transforms that take a view of their samples by value. The C function at the end lets the tests call them.
// everywhere
// accelerated: viewed_fft complex DFT
// kept: tallied_fft it takes a `Tallied` by value
#include <stddef.h>
#include "stages.h"

#define TRANSFORM(view)            \
    float *z = view.data();        \
    const int n = view.size() / 2; \
    REORDER(float, EVEN, ODD, n)   \
    STAGES(float, EVEN, ODD, n, -1)

template <class T> class View {
    T *first;
    size_t count;

public:
    View(T *first, size_t count) : first(first), count(count) {}
    View(const View &) = default;
    T *data() const { return first; }
    size_t size() const { return count; }
};

void viewed_fft(View<float> view) { TRANSFORM(view) }

/* Code of its own runs when it is copied, so a call passes its address. */
static int copies;
struct Tallied {
    View<float> view;
    explicit Tallied(View<float> view) : view(view) {}
    Tallied(const Tallied &other) : view(other.view) { copies++; }
};

void tallied_fft(Tallied tallied) { TRANSFORM(tallied.view) }

extern "C" int viewed_call(float *z, size_t count)
{
    float other[16] = {};
    const Tallied tallied(View<float>(other, 16));
    tallied_fft(tallied);
    viewed_fft(View<float>(z, count));
    return copies;
}
