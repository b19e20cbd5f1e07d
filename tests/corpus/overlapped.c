/* MDCTs with a low overlap. Only the library's own calls show which slope and which overlap go together. */
#include <math.h>

enum { BINS = 64 };
typedef struct { int overlap; const float *slope; } lap_mode;

static const float slope12[] = {0.0067191f, 0.0597493f, 0.1615883f, 0.3024653f, 0.4660662f, 0.6310323f,
                                0.7757566f, 0.8847499f, 0.9531604f, 0.9868583f, 0.9982134f, 0.9999774f};
const lap_mode lap_modes = {12, slope12};

static float basis(int t, int k, int overlap)
{
    const int angle = (2 * t + 2 * BINS - overlap + 1) * (2 * k + 1) % (8 * BINS);
    return cos(M_PI * angle / (4 * BINS));
}

// accelerated: lap_forward an overlap of 12
void lap_forward(const float *in, float *bins, const float *slope, int overlap, int stride, int unused)
{
    (void)unused;
    for (int k = 0; k < BINS; k++) {
        float sum = 0;
        for (int t = 0; t < BINS + overlap; t++)
            sum += in[t] * basis(t, k, overlap) * (t < overlap ? slope[t] : t < BINS ? 1 : slope[BINS + overlap - 1 - t]);
        bins[k * stride] = sum;
    }
}

static void unfold(const float *bins, float *out, int overlap, int stride)
{
    for (int t = overlap / 2; t < BINS + overlap / 2; t++) {
        out[t] = 0;
        for (int k = 0; k < BINS; k++)
            out[t] += bins[k * stride] * basis(t, k, overlap);
    }
}

static void mirror(float *out, const float *slope, int overlap, float leak)
{
    for (int early = 0, late = overlap - 1; early < late; early++, late--) {
        const float old = leak * out[early], fresh = out[late];
        out[early] = old * slope[late] - fresh * slope[early], out[late] = old * slope[early] + fresh * slope[late];
    }
}

// accelerated: lap_backward an overlap of 12 with what the output starts with
void lap_backward(const float *bins, float *out, const float *slope, int overlap, int stride)
{
    unfold(bins, out, overlap, stride), mirror(out, slope, overlap, 1);
}

/* It loses a little of what the block before has left. */
// kept: lap_leaky more than rounding
void lap_leaky(const float *bins, float *out, const float *slope, int overlap, int stride)
{
    unfold(bins, out, overlap, stride), mirror(out, slope, overlap, 0.99f);
}

volatile int lap_frames;

void lap_frame(const lap_mode *mode, float *samples, float *bins, int blocks)
{
    lap_forward(samples, bins, mode->slope, mode->overlap, blocks, lap_frames++);
    lap_backward(bins, samples, mode->slope, mode->overlap, blocks);
    lap_leaky(bins, samples, mode->slope, mode->overlap, blocks);
}
