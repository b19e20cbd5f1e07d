// accelerated: fortran_fft `count`/2 points, in place on `job` (interleaved float, counting from one)
#define REAL float
#include "radix2.h"

/* Its parameters are named like an adapter's own variables. */
float *fortran_fft(float job[], unsigned long count, float mode)
{
    radix2(job + 1, job + 2, 2, count / 2, mode < 0 ? -1 : 1);
    return job;
}
