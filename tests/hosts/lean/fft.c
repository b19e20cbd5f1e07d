/* A transform that needs no header. Rust supplies its sines. */
double sin(double), cos(double);

/* In place, by decimation in frequency. */
void fft(double *re, double *im, int n)
{
    for (int span = n / 2; span > 0; span /= 2)
        for (int k = 0; k < span; k++) {
            const double c = cos(3.141592653589793 * k / span), s = -sin(3.141592653589793 * k / span);
            for (int a = k, b = k + span; b < n; a += 2 * span, b += 2 * span) {
                const double x = re[a] - re[b], y = im[a] - im[b];
                re[a] += re[b], im[a] += im[b];
                re[b] = x * c - y * s, im[b] = x * s + y * c;
            }
        }
}
