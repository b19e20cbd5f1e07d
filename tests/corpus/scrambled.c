// accelerated: to_scrambled bit-reversed output
// accelerated: from_scrambled bit-reversed input
#include <complex.h>
#include <math.h>

void to_scrambled(float complex *z, int n)
{
    for (int k = 0; k < n / 2; k++) {
        float complex difference = z[k] - z[k + n / 2];
        z[k] += z[k + n / 2];
        z[k + n / 2] = difference * cexpf(-2 * M_PI * I * k / n);
    }
    if (n > 2)
        to_scrambled(z, n / 2), to_scrambled(z + n / 2, n / 2);
}

void from_scrambled(float complex *z, int n)
{
    if (n > 2)
        from_scrambled(z, n / 2), from_scrambled(z + n / 2, n / 2);
    for (int k = 0; k < n / 2; k++) {
        float complex turned = z[k + n / 2] * cexpf(2 * M_PI * I * k / n);
        z[k + n / 2] = z[k] - turned;
        z[k] += turned;
    }
}
