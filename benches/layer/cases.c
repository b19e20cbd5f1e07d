/* The plans that are timed. The arrays hold silence, so that a transform in place can be repeated. */
#include <fftw3.h>
#include <string.h>

typedef struct {
    const char *name;
    void (*execute)(void *plan);
    void *plan;
} timed;

static void in_single(void *plan) { fftwf_execute(plan); }
static void in_double(void *plan) { fftw_execute(plan); }

static timed make(int index, void *a, void *b)
{
    const unsigned flags = FFTW_MEASURE;
    const int points = 256;
    switch (index) {
    case 0: return (timed){"complex, 64", in_single, fftwf_plan_dft_1d(64, a, b, FFTW_FORWARD, flags)};
    case 1: return (timed){"complex, 1024", in_single, fftwf_plan_dft_1d(1024, a, b, FFTW_FORWARD, flags)};
    case 2: return (timed){"r2c in place, 1024", in_single, fftwf_plan_dft_r2c_1d(1024, a, a, flags)};
    case 3: return (timed){"c2r in place, 1024", in_single, fftwf_plan_dft_c2r_1d(1024, a, a, flags)};
    case 4: return (timed){"r2c, 1024, `double`", in_double, fftw_plan_dft_r2c_1d(1024, a, b, flags)};
    case 5: return (timed){"R2HC, 1024", in_single, fftwf_plan_r2r_1d(1024, a, b, FFTW_R2HC, flags)};
    case 6: return (timed){"REDFT10, 1024", in_single, fftwf_plan_r2r_1d(1024, a, b, FFTW_REDFT10, flags)};
    case 7: return (timed){"REDFT10, 8 x 8", in_single, fftwf_plan_r2r_2d(8, 8, a, b, FFTW_REDFT10, FFTW_REDFT10, flags)};
    case 8: return (timed){"complex, 128 x 128, `double`", in_double, fftw_plan_dft_2d(128, 128, a, b, FFTW_FORWARD, flags)};
    case 9: return (timed){"r2c, 128 x 128, `double`", in_double, fftw_plan_dft_r2c_2d(128, 128, a, b, flags)};
    case 10:
        return (timed){"complex, 256, 64 interleaved", in_single,
                       fftwf_plan_many_dft(1, &points, 64, a, NULL, 64, 1, b, NULL, 64, 1, FFTW_FORWARD, flags)};
    default: return (timed){NULL, NULL, NULL};
    }
}

/* After the last case, the name is null. */
timed CASE(int index)
{
    enum { BYTES = 1 << 18 };
    void *a = fftw_malloc(BYTES), *b = fftw_malloc(BYTES);
    const timed made = make(index, a, b);
    memset(a, 0, BYTES);
    return made;
}
