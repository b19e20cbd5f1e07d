/* The core of the cases that are about something else than the algorithm. Define REAL first. */
#include <math.h>

/* In place on two strided lanes. Silently wrong unless n is a power of two. */
static void radix2(REAL *re, REAL *im, int step, int n, int sign)
{
    for (int span = n / 2; span > 0; span /= 2)
        for (int k = 0; k < span; k++) {
            REAL c = cos(M_PI * k / span), s = sign * sin(M_PI * k / span);
            for (int top = k; top + span < n; top += 2 * span) {
                int a = top * step, b = (top + span) * step;
                REAL x = re[a] - re[b], y = im[a] - im[b];
                re[a] += re[b], im[a] += im[b];
                re[b] = x * c - y * s, im[b] = x * s + y * c;
            }
        }
    for (int from = 0; from < n; from++) {
        int to = 0;
        for (int rest = from, bits = n; bits > 1; rest /= 2, bits /= 2)
            to = 2 * to + rest % 2;
        if (from < to) {
            REAL x = re[from * step], y = im[from * step];
            re[from * step] = re[to * step], im[from * step] = im[to * step];
            re[to * step] = x, im[to * step] = y;
        }
    }
}
