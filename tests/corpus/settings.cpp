// Objects that read their size from an object of settings. The C functions at the end let the tests call them.
// everywhere
// accelerated: Copied::run of `settings.points_` points
// accelerated: Referred::run of `settings->points_` points
#include <vector>
#define REAL float
#include "tabled.h"

class Settings {
public:
    Settings(int points, bool is_inverse) : points_(points), is_inverse_(is_inverse) {}
    int points() const { return points_; }
    int sign() const { return is_inverse_ ? 1 : -1; }
    float skew = 0;

private:
    int points_;
    bool is_inverse_;
};

#define TRANSFORM(Name, Parameter)                                                          \
    class Name {                                                                            \
    public:                                                                                 \
        explicit Name(Parameter settings) : n_(settings.points()), roots_(settings.points()) \
        {                                                                                   \
            fill_roots(roots_.data(), n_, settings.sign());                                 \
            roots_[2] += settings.skew;                                                     \
        }                                                                                   \
        void run(float *z) const;                                                           \
                                                                                            \
    private:                                                                                \
        int n_;                                                                             \
        std::vector<float> roots_;                                                          \
    };
TRANSFORM(Copied, Settings)
TRANSFORM(Referred, const Settings &)

void Copied::run(float *z) const { with_roots(z, n_, roots_.data(), 1); }
void Referred::run(float *z) const { with_roots(z, n_, roots_.data(), 1); }

volatile int settings_calls;

extern "C" void settings_call(float *z, int n, float skew, bool is_copied)
{
    settings_calls = n;
    Settings settings(n, false);
    settings.skew = skew;
    if (is_copied)
        Copied(settings).run(z);
    else
        Referred(settings).run(z);
}
