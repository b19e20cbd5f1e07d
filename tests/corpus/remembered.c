/* What a transform leaves behind, and who can read it. */
#include <stdlib.h>
#include <string.h>
#define REAL float
#include "radix2.h"

#define THROUGH(work) \
    memcpy(work, in, 2 * n * sizeof *in); \
    radix2(work, work + 1, 2, n, -1); \
    memcpy(out, work, 2 * n * sizeof *in)

// accelerated: forgetful_fft complex DFT
void forgetful_fft(const float *in, float *out, int n)
{
    static float work[2048];
    if (n <= 1024) {
        THROUGH(work);
    }
}

// kept: repeating_fft it depends on earlier calls
void repeating_fft(const float *in, float *out, int n)
{
    static float work[2048];
    if (!in) {
        memcpy(out, work, 2 * n * sizeof *out);
    } else if (n <= 1024) {
        THROUGH(work);
    }
}

// kept: defaulting_fft it depends on earlier calls
void defaulting_fft(float *z, int n)
{
    static int last = 8;
    last = n ? n : last;
    radix2(z, z + 1, 2, last, -1);
}

// kept: polled_fft which `polled_size` also uses
static int polled;
void polled_size(int *size) { *size = polled; }
void polled_fft(float *z, int n)
{
    polled = n;
    radix2(z, z + 1, 2, n, -1);
}

// kept: metered_fft which `metered_peak` also uses
struct metered { int n; float *work; };
struct metered *metered_new(int n)
{
    struct metered *p = malloc(sizeof *p);
    *p = (struct metered){n, calloc(2 * n, sizeof(float))};
    return p;
}
void metered_peak(const struct metered *p, float *peak) { *peak = p->work[0]; }
void metered_fft(struct metered *p, const float *in, float *out)
{
    int n = p->n;
    THROUGH(p->work);
}

// kept: paired_fft which may be a second result
void paired_fft(float *z, float *doubled, int n)
{
    radix2(z, z + 1, 2, n, -1);
    for (int i = 0; i < 2 * n; i++)
        doubled[i] = 2 * z[i];
}

// kept: warning_fft whether a number that the call before has left is large
int warning_fft(float *z, int n)
{
    static int last;
    int was_large = last > 70000;
    last = n;
    radix2(z, z + 1, 2, n, -1);
    return was_large;
}

// kept: crowded_fft calls at many other sizes change its result
int crowded_fft(float *z, int n)
{
    static int seen[12];
    int slot = 0;
    while (slot < 12 && seen[slot] && seen[slot] != n)
        slot++;
    if (slot == 12)
        return 1;
    seen[slot] = n;
    radix2(z, z + 1, 2, n, -1);
    return 0;
}

// kept: latched_fft it may change what later calls read
int latched_fft(float *z, int n)
{
    static int has_failed;
    if (n % 211 == 3) {
        has_failed = 1;
        return 1;
    }
    radix2(z, z + 1, 2, n, has_failed ? 1 : -1);
    return 0;
}
