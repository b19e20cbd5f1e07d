#include <math.h>
#include <stddef.h>

/* Rust's declaration is pointed at the adapter, whose parameters must have the target's widths. */
void routed_fft(size_t n, long sign, double *re, double *im)
{
    for (size_t i = 1, j = 0; i < n; i++) {
        size_t bit = n >> 1;
        for (; j & bit; bit >>= 1)
            j ^= bit;
        j ^= bit;
        if (i < j) {
            const double a = re[i], b = im[i];
            re[i] = re[j], im[i] = im[j], re[j] = a, im[j] = b;
        }
    }
    for (size_t half = 1; half < n; half *= 2)
        for (size_t k = 0; k < half; k++) {
            const double angle = sign * 3.14159265358979323846 * k / half, c = cos(angle), s = sin(angle);
            for (size_t a = k, b = k + half; b < n; a += 2 * half, b += 2 * half) {
                const double x = re[b] * c - im[b] * s, y = re[b] * s + im[b] * c;
                re[b] = re[a] - x, im[b] = im[a] - y;
                re[a] += x, im[a] += y;
            }
        }
}
