// A plan whose entries are copied as bytes, so that they could be taken for the scratch beside them.
#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

typedef std::complex<float> Number;

struct Mingled {
    struct Move {
        size_t from, to;
    };
    size_t n;
    std::vector<Move> moves;
    std::vector<Number> roots, work;

    explicit Mingled(size_t n) : n(n), work(n)
    {
        for (size_t from = 0; from < n; from++) {
            size_t to = 0;
            for (size_t rest = from, bits = n; bits > 1; rest /= 2, bits /= 2)
                to = 2 * to + rest % 2;
            moves.push_back(Move{from, n & (n - 1) ? from : to});
            roots.push_back(Number(std::polar(1.0, -2 * M_PI * from / n)));
        }
    }

    void run(const Number *in, Number *out)
    {
        for (Move move : moves)
            out[move.to] = in[move.from];
        if (n & (n - 1))
            return by_sums(out);
        for (size_t span = 1; span < n; span *= 2)
            for (size_t a = 0; a < n; a++)
                if (!(a & span)) {
                    Number turned = out[a + span] * roots[a % span * n / (2 * span)];
                    out[a + span] = out[a] - turned;
                    out[a] += turned;
                }
    }

    // Only these lengths use the scratch.
    void by_sums(Number *z)
    {
        for (size_t k = 0; k < n; k++)
            work[k] = z[k];
        for (size_t k = 0; k < n; k++) {
            z[k] = 0;
            for (size_t t = 0; t < n; t++)
                z[k] += work[t] * roots[k * t % n];
        }
    }
};

extern "C" {
// accelerated: mingled_fft complex DFT
Mingled *mingled_new(int n) { return new Mingled(n); }
void mingled_fft(Mingled *plan, const Number *in, Number *out) { plan->run(in, out); }
float mingled_left(Mingled *plan, int k) { return plan->work[k].real(); }
}
