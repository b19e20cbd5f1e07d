/* Each is a DFT, or nearly, and none may be replaced. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#define REAL float
#include "radix2.h"
#define FFT(z, n) radix2(z, z + 1, 2, n, -1)

// kept: limiter a comparison depends on the samples' values at corpus/impostors.c:14
void limiter(float *z, int n)
{
    FFT(z, n);
    for (int i = 0; i < 2 * n; i++)
        z[i] = z[i] > 1e20f ? 1e20f : z[i];
}

// kept: quantiser a sample is used as an integer
void quantiser(float *z, int n) { FFT(z, n), z[0] = (long long)(z[0] * 1e9) / 1e9; }

// kept: normaliser it divides by a sample
void normaliser(float *z, int n) { FFT(z, n), z[2] /= z[0]; }

// kept: rectifier a sample is passed to `fabsf`
void rectifier(float *z, int n) { FFT(z, n), z[0] = fabsf(z[0]); }

// kept: dithered silence does not give silence
void dithered(float *z, int n) { FFT(z, n), z[0] += 1e-30f; }

// kept: distorted scaling its input by a power of two
void distorted(float *z, int n) { FFT(z, n), z[0] += 1e-12f * z[1] * z[1]; }

// kept: notched it is only near a DFT
void notched(float *z, int n) { z[6] *= 0.9995f, z[7] *= 0.9995f, FFT(z, n); }

// kept: tapered only near a DFT
/* A window would weigh both parts of a sample alike. */
void tapered(float *z, int n)
{
    for (int i = 0; i < 2 * n; i++)
        z[i] *= (float)i / n;
    FFT(z, n);
}

// kept: chatty it also prints
void chatty(float *z, int n) { FFT(z, n), puts("done"); }

// kept: forgetful it also sets errno
void forgetful(float *z, int n) { FFT(z, n), errno = 0; }

// kept: wary it reads errno
void wary(float *z, int n) { radix2(z, z + 1, 2, n, errno == EINTR ? 1 : -1); }

// kept: terminated arrays of just that length led to a bad access
void terminated(float *z, int n) { FFT(z, n), z[2 * n] = 0; }

// kept: overreaching arrays of just that length led to a bad access
void overreaching(float *z, int n) { FFT(z, n), z[2 * n] /= n; }

// kept: underreaching arrays of just that length led to a bad access
void underreaching(float *z, int n) { FFT(z, n), z[-50] /= n; }

// kept: logged it uses `fopen`
void logged(float *z, int n) { FFT(z, n), fclose(fopen("log", "w")); }

// kept: hooked may call a handler
void (*hook)(void);
void hooked(float *z, int n) { FFT(z, n), hook(); }

// kept: consuming it may free `z`
void consuming(float *z, float *copy, int n)
{
    FFT(z, n);
    for (int i = 0; i < 2 * n; i++)
        copy[i] = z[i];
    if (n == 4)
        free(z);
}

// kept: signalling it accesses volatile memory
static volatile int busy;
void signalling(float *z, int n) { busy = 1, FFT(z, n), busy = 0; }

// kept: ageing it goes by a count
void ageing(float *z, int n)
{
    static long calls;
    radix2(z, z + 1, 2, n, calls++ < 100000 ? -1 : 1);
}

// kept: sticky it depends on earlier calls
void sticky(float *z, int n, int inverse)
{
    static int sign = -1;
    sign = inverse ? 1 : sign;
    radix2(z, z + 1, 2, n, sign);
}

// kept: metered it writes to `last_bin`, which `meter` also uses
static float last_bin;
void metered(float *z, int n) { FFT(z, n), last_bin = z[0]; }
float meter(void) { return last_bin; }

// kept: lending it returns memory that is not simply a new block
float *lending(const float *x)
{
    static float *lent;
    lent = malloc(128 * sizeof *lent);
    for (int i = 0; i < 128; i++)
        lent[i] = x[i];
    FFT(lent, 64);
    return lent;
}

// kept: tiny no size that is large enough to gain
void tiny(float *z)
{
    float a = z[0] + z[4], b = z[1] + z[5], c = z[0] - z[4], d = z[1] - z[5];
    float e = z[2] + z[6], f = z[3] + z[7], g = z[2] - z[6], h = z[3] - z[7];
    z[0] = a + e, z[1] = b + f, z[2] = c + h, z[3] = d - g;
    z[4] = a - e, z[5] = b - f, z[6] = c - h, z[7] = d + g;
}

// kept: overridable it is weak or defined twice
__attribute__((weak)) void overridable(float *z, int n) { FFT(z, n); }

// kept: private_fft .everywhere()
static void private_fft(float *z, int n) { FFT(z, n); }
void (*private_pointer(void))(float *, int) { return private_fft; }

// kept: unused_fft nothing uses it
static inline void unused_fft(float *z, int n) { FFT(z, n); }

// kept: doubled it never adds samples together
void doubled(float *z, int n) { z[n - 1] *= 2; }

// kept: untyped cannot call it as a transform
void untyped(char *z, int n) { z[n] = 0; }
