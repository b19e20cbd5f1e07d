#include <math.h>

/* Q15, scaled by 1/n. */
void fixed_dft(const short *in, short *out, int n)
{
    for (int k = 0; k < n; k++) {
        long long re = 0, im = 0;
        for (int t = 0; t < n; t++) {
            double angle = -2 * M_PI * (k * t % n) / n;
            long long c = lrint(32767 * cos(angle)), s = lrint(32767 * sin(angle));
            re += in[2 * t] * c - in[2 * t + 1] * s, im += in[2 * t] * s + in[2 * t + 1] * c;
        }
        out[2 * k] = (short)((re / n + 16384) >> 15), out[2 * k + 1] = (short)((im / n + 16384) >> 15);
    }
}
