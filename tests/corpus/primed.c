/* Globals that a transform fills at its first call, and that others can see. The guard compares them like tables. */
#include <stdlib.h>
#define REAL float
#include "tabled.h"

static float half_turn;
float primed_half_turn(void) { return half_turn; }

// accelerated: primed_fft with global tables that it fills itself
void primed_fft(float *z, int n)
{
    if (half_turn == 0)
        half_turn = 4 * atanf(1);
    float *roots = malloc(n * sizeof *roots);
    for (int k = 0; k < n / 2; k++)
        roots[2 * k] = cosf(2 * half_turn * k / n), roots[2 * k + 1] = -sinf(2 * half_turn * k / n);
    with_roots(z, n, roots, 1);
    free(roots);
}

float *exported_roots;
int exported_size;

// accelerated: exported_fft with global tables that it fills itself
void exported_fft(float *z, int n)
{
    if (n != exported_size) {
        exported_roots = realloc(exported_roots, n * sizeof *exported_roots);
        fill_roots(exported_roots, n, -1);
        exported_size = n;
    }
    with_roots(z, n, exported_roots, 1);
}

static const int hop = 1;
const int *steering = &hop;

// accelerated: steered with global tables
void steered(float *z)
{
    float roots[512];
    fill_roots(roots, 512, -1);
    with_roots(z, 256, roots, *steering + 1);
}

static int calls;
static float counted_roots[256];
int counted_calls(void) { return calls; }

// kept: counted_fft `counted_calls` also uses
void counted_fft(float *z)
{
    if (calls++ == 0)
        fill_roots(counted_roots, 256, -1);
    with_roots(z, 256, counted_roots, 1);
}

static float recent[512];
float recent_bin(int k) { return recent[k]; }

// kept: recent_fft `recent_bin` also uses
void recent_fft(float *z)
{
    float roots[256];
    fill_roots(roots, 256, -1);
    for (int k = 0; k < 512; k++)
        recent[k] = z[k];
    with_roots(recent, 256, roots, 1);
    for (int k = 0; k < 512; k++)
        z[k] = recent[k];
}
