/* Regions that the IR of their functions shows to be replaceable, though it differs from that of their copies. */
// everywhere
#include "../sums.h"
#include <complex.h>
#include <stdbool.h>
#include <stdlib.h>

// accelerated: folded from `z`
/* The compiler knows the size here, and not in the copy. */
float folded(float *x)
{
    float z[64];
    const int n = sizeof z / sizeof *z / 2;
    for (int i = 0; i < 2 * n; i++)
        z[i] = x[i] * x[i];
    APART;
    for (int k = 0; k < n; k++) {
        BIN(x[2 * k], x[2 * k + 1], z, n)
    }
    return x[0];
}

// accelerated: chosen in place on `z`
/* The copy makes the choice of the angle again, and a `bool` is read after a jump into another branch. */
float chosen(float *z, bool is_backward, int is_wanted)
{
    bool is_done = false;
    double half_turn = is_backward ? 4 * atan(1) : -4 * atan(1);
    if (is_wanted) {
        for (int span = 1; span < 32; span *= 2, is_done = true)
            for (int a = 0; a < 32; a++)
                if (!(a & span))
                    BUTTERFLY(float, EVEN, ODD, a, a + span, cos(half_turn * (a % span) / span), sin(half_turn * (a % span) / span))
        goto end;
    } else {
        is_done = false;
    end:
        return is_done ? 5 : 6;
    }
}

// accelerated: reused in place on `z`
/* One complex variable serves before, in and after the region. Every frame overwrites `old` in the same way. */
double reused(const double *x, int frames)
{
    double complex z[32], old[32], value;
    double total = 0;
    for (int frame = 0; frame < frames; frame++) {
        for (int i = 0; i < 32; i++)
            value = x[32 * frame + i], z[i] = value * value;
        APART;
        for (int k = 0; k < 32; k++) {
            for (int i = 0; k == 0 && i < 32; i++)
                old[i] = z[i];
            value = 0;
            for (int t = 0; t < 32; t++)
                value += old[t] * cexp(-I * ANGLE(k, t, 32));
            z[k] = value;
        }
        APART;
        value = z[1] + z[2];
        total += cabs(value);
    }
    return total;
}

int longest;

// accelerated: growing in place on `z`
/* Each size has a block of its own. The largest is a variable that a pointer could reach. */
float growing(float *z)
{
    for (longest = 16; longest <= 64; longest *= 2) {
        float *work = malloc(2 * longest * sizeof *work);
        APART;
        THROUGH(work, longest)
        APART;
        free(work);
    }
    return z[0];
}

// accelerated: enclosed bit-reversed input
/* The longer region has the declaration of `unit`, which braces around it would hide from the last line. */
float enclosed(float *z)
{
    char unit = 0;
    {
        REORDER(float, EVEN, ODD, 32)
        double unit = -1;
        STAGES(float, EVEN, ODD, 32, unit)
        APART;
        return sizeof(__typeof__(unit));
    }
    return unit;
}

// accelerated: silenced from `x`
/* The printing is dead code here, but would not be in a loop of its own. */
float silenced(const float *x, float *re, float *im, FILE *stream)
{
    for (int k = 0; k < 32; k++) {
        BIN(re[k], im[k], x, 32)
        continue;
        fprintf(stream, "%f\n", re[k]);
    }
    return 0;
}
