/* Plans that are static data. No function makes one, or even returns one. */
#include <math.h>
#define REAL float
#include "radix2.h"

typedef struct { int n; float gain; const short *order; } constant_plan;
typedef struct { int rate; constant_plan inner; const constant_plan *plans[2]; } constant_mode;

#define TWO(k, s) k, k + s
#define EIGHT(k, s) TWO(k, s), TWO(k + s / 2, s), TWO(k + s / 4, s), TWO(k + s / 4 + s / 2, s)
#define THIRTY_TWO(k, s) EIGHT(k, s), EIGHT(k + s / 8, s), EIGHT(k + s / 16, s), EIGHT(k + s / 16 + s / 8, s)
#define SIXTY_FOUR(k, s) THIRTY_TWO(k, s), THIRTY_TWO(k + s / 32, s)
static const short order64[] = {SIXTY_FOUR(0, 32)}, order128[] = {SIXTY_FOUR(0, 64), SIXTY_FOUR(1, 64)};
/* The second half lands on the first. */
static const short folded[] = {SIXTY_FOUR(0, 64), SIXTY_FOUR(0, 64)};

static const constant_plan large = {128, 1.f / 128, order128}, lossy = {128, 1.f / 128, folded};
const constant_mode constant_modes = {48000, {64, 1, order64}, {&large, &lossy}};

// accelerated: constant_fft with what lies in `large`
void constant_fft(const constant_plan *plan, const float *in, float *out)
{
    for (int k = 0; k < plan->n; k++)
        out[2 * plan->order[k]] = in[2 * k] * plan->gain, out[2 * plan->order[k] + 1] = in[2 * k + 1] * plan->gain;
    for (int half = 1; half < plan->n; half *= 2)
        for (int k = 0; k < half; k++) {
            const float c = cos(M_PI * k / half), s = -sin(M_PI * k / half);
            for (float *a = out + 2 * k, *b = a + 2 * half; a < out + 2 * plan->n; a += 4 * half, b += 4 * half) {
                const float x = b[0] * c - b[1] * s, y = b[0] * s + b[1] * c;
                b[0] = a[0] - x, b[1] = a[1] - y, a[0] += x, a[1] += y;
            }
        }
}

/* This plan is not constant, and it chooses the code. */
typedef struct { int n; void (*run)(float *z, int n); } chosen_plan;

static void forward(float *z, int n) { radix2(z, z + 1, 2, n, -1); }
static void halved(float *z, int n) { forward(z, n / 2); }
chosen_plan elected = {128, forward};
void chosen_halve(void) { elected.run = halved; }

// accelerated: chosen_fft with what lies in `elected`
void chosen_fft(const chosen_plan *plan, float *z) { plan->run(z, plan->n); }
