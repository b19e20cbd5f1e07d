#include <math.h>

/* From n real samples to n/2 + 1 bins. */
void real_bins(const float *samples, float *bins, int n)
{
    for (int k = 0; k <= n / 2; k++) {
        float re = 0, im = 0;
        for (int t = 0; t < n; t++) {
            double angle = 2 * M_PI * (k * t % n) / n;
            re += samples[t] * (float)cos(angle), im -= samples[t] * (float)sin(angle);
        }
        bins[2 * k] = re, bins[2 * k + 1] = im;
    }
}
