/* Tables that no function of the library makes: the caller computes them. */

static void butterflies(float *z, int n, const float *c, const float *s, int step)
{
    for (int span = n / 2, hop = step; span > 0; span /= 2, hop *= 2)
        for (int top = 0; top + 2 * span <= n; top += 2 * span)
            for (int k = 0; k < span; k++) {
                float *a = z + 2 * (top + k), *b = a + 2 * span, x = a[0] - b[0], y = a[1] - b[1];
                a[0] += b[0], a[1] += b[1];
                b[0] = x * c[k * hop] - y * s[k * hop], b[1] = x * s[k * hop] + y * c[k * hop];
            }
}

// accelerated: brought_fft with tables that the caller computes
void brought_fft(float *z, const float *roots, int n) { butterflies(z, n, roots, roots + 1, 2); }

// accelerated: brought_fixed_fft With `c` = cos(2 pi k/N) and `s` = -sin(2 pi k/N)
void brought_fixed_fft(float *z, const float *c, const float *s) { butterflies(z, 128, c, s, 1); }

// kept: steered_fft
void steered_fft(float *z, const float *roots, int n)
{
    if (n < 4 || roots[n / 2] != 0)
        butterflies(z, n, roots, roots + 1, 2);
}
