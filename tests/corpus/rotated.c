/* Sine transforms whose highest bin lies in slot 0. */
// accelerated: rotated_dst rotated DST-III
// kept: misplaced_dst only near
#include <math.h>

static double sine(int bin, int t, int n) { return sin(M_PI * (bin * (2 * t + 1) % (4 * n)) / (2 * n)); }

void rotated_dst(const double *x, double *y, int n, int is_inverse)
{
    for (int k = 0; k < n; k++) {
        y[k] = 0;
        for (int t = 0; t < n; t++)
            y[k] += is_inverse ? x[t] * sine(t ? t : n, k, n) / (t ? 1 : 2) : x[t] * sine(k ? k : n, t, n);
    }
}

/* Slot 0 gets another bin. */
void misplaced_dst(const double *x, double *y, int n)
{
    for (int k = 0; k < n; k++) {
        y[k] = 0;
        for (int t = 0; t < n; t++)
            y[k] += x[t] * sine(k ? k : n - 1, t, n);
    }
}
