/* Uses FFTW's interface as a program would, and compares with the definition of the DFT. */
#include <assert.h>
#include <complex.h>
#include <math.h>
#include <string.h>

#include <fftw3.h>

extern struct { unsigned runs, rejections; } facc_model;

static double complex bin(const double complex *x, int n, int k, int sign)
{
    double complex sum = 0;
    for (int t = 0; t < n; t++)
        sum += x[t] * cexp(sign * 2 * M_PI * I * (t * k % n) / n);
    return sum;
}

static void try(int n, int in_place)
{
    double complex x[n];
    fftwf_complex *in = fftwf_alloc_complex(n + 1), *out = in_place ? in : fftwf_malloc(sizeof *in * (n + 1));
    float *samples = (float *)in;
    const double allowed = 2e-5 * sqrt(n);
    for (int sign = FFTW_FORWARD; sign <= FFTW_BACKWARD; sign += 2) {
        fftwf_plan plan = fftwf_plan_dft_1d(n, in, out, sign, FFTW_MEASURE);
        for (int t = 0; t < n; t++)
            x[t] = in[t] = sin(t * t + 1) + I * cos(3 * t * t);
        fftwf_execute(plan);
        for (int k = 0; k < n; k += 1 + n / 40)
            assert(cabs(out[k] - bin(x, n, k, sign)) < allowed && (in_place || in[k] == x[k]));
        fftwf_destroy_plan(plan);
    }
    fftwf_plan there = fftwf_plan_dft_r2c_1d(n, samples, out, FFTW_ESTIMATE), back = fftwf_plan_dft_c2r_1d(n, out, samples, FFTW_ESTIMATE);
    for (int t = 0; t < n; t++)
        x[t] = samples[t] = sin(t * t + 1);
    fftwf_execute(there);
    for (int k = 0; k <= n / 2; k += 1 + n / 40)
        assert(cabs(out[k] - bin(x, n, k, -1)) < allowed);
    fftwf_execute_dft_c2r(back, out, samples);
    for (int t = 0; t < n; t++)
        assert(fabs(samples[t] / n - creal(x[t])) < 3e-5);
    fftwf_destroy_plan(there), fftwf_destroy_plan(back);
    fftwf_free(in), fftwf_free(in_place ? NULL : out);
}

int run(void)
{
    for (const int *n = (const int[]){1, 2, 3, 6, 45, 64, 97, 120, 512, 1024, 0}; *n; n++)
        try(*n, 0), try(*n, 1);
    assert(!fftwf_plan_dft_1d(0, NULL, NULL, FFTW_FORWARD, 0) && !fftwf_plan_dft_1d(8, NULL, NULL, FFTW_FORWARD, FFTW_WISDOM_ONLY));
    assert(!facc_model.rejections);
    fftwf_cleanup();
    return (int)facc_model.runs;
}
