// accelerated: frame_dft 60 points
#include <math.h>

enum { N = 60 };

/* A table that is built at the first call, and a static copy of the input. */
void frame_dft(double frame[N][2], int inverse)
{
    static double table[N][2], copy[N][2];
    static int ready;
    for (int k = 0; k < N; k++) {
        if (!ready)
            table[k][0] = cos(2 * M_PI * k / N), table[k][1] = sin(2 * M_PI * k / N);
        copy[k][0] = frame[k][0], copy[k][1] = frame[k][1];
    }
    ready = 1;
    for (int k = 0; k < N; k++) {
        double re = 0, im = 0;
        for (int t = 0; t < N; t++) {
            double c = table[k * t % N][0], s = table[k * t % N][1] * (inverse ? 1 : -1);
            re += copy[t][0] * c - copy[t][1] * s;
            im += copy[t][0] * s + copy[t][1] * c;
        }
        frame[k][0] = inverse ? re / N : re, frame[k][1] = inverse ? im / N : im;
    }
}
