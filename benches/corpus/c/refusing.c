/* A DFT that turns down a bad size or flag at once, so that a call costs little but the guard. */
#include <complex.h>
#include <math.h>

int NAME(float complex *z, int n, int sign)
{
    if (n < 1 || n > 256 || (n & (n - 1)) || (sign != 1 && sign != -1))
        return 1;
#ifdef RECURSIVE
    if (n == 2)
        return NAME(z, 1, sign) + NAME(z + 1, 1, sign);
#endif
    float complex sums[256] = {0};
    for (int k = 0; k < n; k++)
        for (int t = 0; t < n; t++)
            sums[k] += z[t] * cexp(sign * 2 * M_PI * I * (k * t % n) / n);
    for (int k = 0; k < n; k++)
        z[k] = sums[k];
    return 0;
}
