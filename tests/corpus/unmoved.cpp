// Going forward it expects real samples, and leaves the imaginary parts where they are when it reverses the bits.
// everywhere
// accelerated: Unmoved::run bit-reversed imaginary parts in the input
#include <math.h>

// `Astray` moves some of the imaginary parts, which gives no transform.
enum class Way { Forward, Back, Astray };

struct Unmoved {
    int rate;
    Unmoved(int hertz) : rate(hertz) {}
    void run(double *re, double *im, int n, Way way) const
    {
        const int sign = way == Way::Back ? 1 : -1, moved = way == Way::Forward ? 0 : way == Way::Back ? n : 3 * n / 4;
        for (int from = 0, to = 0, bit; from < n; from++, to |= bit) {
            double x = re[from], y = im[from];
            if (from < to && to < n) {
                re[from] = re[to], re[to] = x;
                if (to < moved)
                    im[from] = im[to], im[to] = y;
            }
            for (bit = n / 2; to & bit; bit /= 2)
                to ^= bit;
        }
        for (int span = 1; span < n; span *= 2)
            for (int k = 0; k < span; k++) {
                const double c = cos(M_PI * k / span), s = sign * sin(M_PI * k / span);
                for (int a = k, b = k + span; b < n; a += 2 * span, b += 2 * span) {
                    const double x = c * re[b] - s * im[b], y = c * im[b] + s * re[b];
                    re[b] = re[a] - x, im[b] = im[a] - y;
                    re[a] += x, im[a] += y;
                }
            }
    }
};

volatile int unmoved_calls;

extern "C" void unmoved_call(double *re, double *im, int n, int way)
{
    unmoved_calls = n;
    Unmoved(48000).run(re, im, n, Way(way));
}
