// hint: vouched_fft scratch(work)
// accelerated: vouched_fft in place on `z`
// kept: unvouched_fft .hint("unvouched_fft", "scratch(work)")
// kept: public_work_fft .hint("public_work_fft", "scratch(public_work)")
#define REAL double
#include "radix2.h"

static void through(double *z, double *work, int n)
{
    for (int k = 0; k < n; k++)
        work[k] = z[2 * k] / 2, work[n + k] = z[2 * k + 1] / 2;
    radix2(work, work + n, 1, n, -1);
    for (int k = 0; k < n; k++)
        z[2 * k] = 2 * work[k], z[2 * k + 1] = 2 * work[n + k], work[k] += work[n + k];
}

void vouched_fft(double *z, double *work, int n) { through(z, work, n); }
void unvouched_fft(double *z, double *work, int n) { through(z, work, n); }

double public_work[128];
void public_work_fft(double *z) { through(z, public_work, 64); }
