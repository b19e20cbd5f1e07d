// accelerated: tagged_fft from `from` (floats 0 and 2 of each 3) to `to`
// kept: halve only reached through `tagged_fft`
#include <math.h>

struct reading { float imag; int channel; float real; };

static void halve(struct reading *to, const struct reading *from, long n, long hop)
{
    if (n == 1) {
        to->real = from->real, to->imag = from->imag;
        return;
    }
    struct reading *odd = to + n / 2;
    halve(to, from, n / 2, 2 * hop);
    halve(odd, from + hop, n / 2, 2 * hop);
    for (long k = 0; k < n / 2; k++) {
        double c = cos(2 * M_PI * k / n), s = sin(2 * M_PI * k / n);
        float x = odd[k].real * c + odd[k].imag * s, y = odd[k].imag * c - odd[k].real * s;
        odd[k].real = to[k].real - x, odd[k].imag = to[k].imag - y;
        to[k].real += x, to[k].imag += y;
    }
}

/* Unitary. The channels of the output are left alone. */
void tagged_fft(struct reading *to, const struct reading *from, long n)
{
    halve(to, from, n, 1);
    for (long k = 0; k < n; k++)
        to[k].real /= sqrt(n), to[k].imag /= sqrt(n);
}
