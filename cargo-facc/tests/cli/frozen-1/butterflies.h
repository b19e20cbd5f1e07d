/* An in-place transform of n pairs with sign -, for the libraries beside this file. */
#include <math.h>

static void butterflies(float *z, int n)
{
    for (int i = 0; i < n; i++) {
        int j = 0;
        for (int bit = 1; bit < n; bit *= 2)
            j = 2 * j + (i / bit) % 2;
        for (int part = 0; part < 2 && i < j; part++) {
            float held = z[2 * i + part];
            z[2 * i + part] = z[2 * j + part], z[2 * j + part] = held;
        }
    }
    for (int half = 1; half < n; half *= 2)
        for (int k = 0; k < half; k++) {
            float c = (float)cos(M_PI * k / half), s = (float)-sin(M_PI * k / half);
            for (float *a = z + 2 * k; a < z + 2 * n; a += 4 * half) {
                float *b = a + 2 * half, re = b[0] * c - b[1] * s, im = b[0] * s + b[1] * c;
                b[0] = a[0] - re, b[1] = a[1] - im;
                a[0] += re, a[1] += im;
            }
        }
}
