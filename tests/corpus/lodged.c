/* A whole transform that is kept for its scratch, and the region that does its work in that scratch. */
// everywhere
#include "stages.h"

float lodged_work[2 * 1024];

// accelerated: lodged_fft complex DFT
void lodged_fft(const float *in, float *out, int n)
{
    float *z = lodged_work;
    for (int k = 0; k < 2 * n; k++)
        z[k] = in[k];
    REORDER(float, EVEN, ODD, n)
    STAGES(float, EVEN, ODD, n, -1)
    for (int k = 0; k < 2 * n; k++)
        out[k] = z[k];
}
