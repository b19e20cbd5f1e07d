/* Work arrays beside several rows. */
// hint: column_fft2 scratch(column)
// hint: lined_fft2 scratch(column)
// hint: staged_batch scratch(work)
#define REAL double
#include "radix2.h"

static void copy(double *to, int to_step, const double *from, int from_step, int count)
{
    for (int k = 0; k < count; k++)
        to[k * to_step] = from[k * from_step], to[k * to_step + 1] = from[k * from_step + 1];
}

static void by_columns(double *z, double *column, int height, int width)
{
    for (int y = 0; y < height; y++)
        radix2(z + 2 * y * width, z + 2 * y * width + 1, 2, width, -1);
    for (int x = 0; x < width; x++) {
        copy(column, 2, z + 2 * x, 2 * width, height);
        radix2(column, column + 1, 2, height, -1);
        copy(z + 2 * x, 2 * width, column, 2, height);
    }
}

// accelerated: column_fft2 A complex DFT of `height` by `width` points
void column_fft2(double *z, double *column, int height, int width) { by_columns(z, column, height, width); }

// kept: unhinted_fft2 .hint("unhinted_fft2", "scratch(column)")
void unhinted_fft2(double *z, double *column, int height, int width) { by_columns(z, column, height, width); }

// accelerated: lined_fft2 by row pointers
void lined_fft2(double **lines, double *column, int height, int width)
{
    for (int y = 0; y < height; y++)
        radix2(lines[y], lines[y] + 1, 2, width, -1);
    for (int x = 0; x < width; x++) {
        for (int y = 0; y < height; y++)
            copy(column + 2 * y, 2, lines[y] + 2 * x, 2, 1);
        radix2(column, column + 1, 2, height, -1);
        for (int y = 0; y < height; y++)
            copy(lines[y] + 2 * x, 2, column + 2 * y, 2, 1);
    }
}

// accelerated: staged_batch A batch of `count` complex DFTs of `n` points
void staged_batch(double *z, double *work, int n, int count)
{
    for (int k = 0; k < 2 * n * count; k++)
        work[k] = z[k] / 2;
    for (int row = 0; row < count; row++)
        radix2(work + 2 * row * n, work + 2 * row * n + 1, 2, n, 1);
    for (int k = 0; k < 2 * n * count; k++)
        z[k] = 2 * work[k];
}
