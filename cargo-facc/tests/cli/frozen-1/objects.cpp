#include "butterflies.h"

namespace dsp {

class Transform {
public:
    explicit Transform(int size);
    void run(float *z) const;

private:
    int n;
};

Transform::Transform(int size) : n(size) {}

void Transform::run(float *z) const { butterflies(z, n); }

}

extern "C" void object_run(float *z, int n)
{
    dsp::Transform(n).run(z);
    z[0] = fabsf(z[0]);
}
