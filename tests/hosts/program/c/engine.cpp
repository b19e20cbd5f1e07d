#include <cmath>
#include <complex>
#include <cstddef>
#include <vector>

namespace dsp {

class Engine {
public:
    explicit Engine(std::size_t size);
    void forward(std::complex<float> *z) const;

private:
    std::size_t points;
    std::vector<std::size_t> reversed;
    std::vector<std::complex<float>> roots;
};

Engine::Engine(std::size_t size) : points(size), reversed(size), roots(size / 2)
{
    for (std::size_t k = 1; k < size; k++)
        reversed[k] = reversed[k / 2] / 2 + (k % 2) * (size / 2);
    for (std::size_t k = 0; k < size / 2; k++)
        roots[k] = std::complex<float>(std::polar(1.0, -6.283185307179586 * k / size));
}

void Engine::forward(std::complex<float> *z) const
{
    for (std::size_t i = 0; i < points; i++)
        if (i < reversed[i])
            std::swap(z[i], z[reversed[i]]);
    for (std::size_t half = 1; half < points; half *= 2)
        for (std::size_t start = 0; start < points; start += 2 * half)
            for (std::size_t k = 0; k < half; k++) {
                const std::complex<float> b = z[start + half + k], w = roots[k * (points / half / 2)];
                const std::complex<float> turned(b.real() * w.real() - b.imag() * w.imag(), b.real() * w.imag() + b.imag() * w.real());
                z[start + half + k] = z[start + k] - turned;
                z[start + k] += turned;
            }
}

} // namespace dsp

extern "C" {
dsp::Engine *engine_new(std::size_t size) { return new dsp::Engine(size); }
void engine_forward(const dsp::Engine *engine, float *z) { engine->forward(reinterpret_cast<std::complex<float> *>(z)); }
void engine_free(dsp::Engine *engine) { delete engine; }
}
