/* Each function takes three sizes and three arrays, so that one test can call them all. */
#include <math.h>
#include <stdint.h>
#include <string.h>

void NAME(product)(int m, int n, int k, const float *a, const float *b, float *c)
{
    for (int i = 0; i < m; i++)
        for (int p = 0; p < k; p++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * k + p] * b[p * n + j];
}

void NAME(general)(int m, int n, int k, const double *a, const double *b, double *c)
{
    const int turns = (m + k) % 4;
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            int p;
            switch (turns) {
            case 0: for (p = 0; p < k; p++) sum += a[i + p * m] * b[p + j * k]; break;
            case 1: for (p = 0; p < k; p++) sum += a[i + p * m] * b[j + p * n]; break;
            case 2: for (p = 0; p < k; p++) sum += a[p + i * k] * b[p + j * k]; break;
            case 3: for (p = 0; p < k; p++) sum += a[p + i * k] * b[j + p * n]; break;
            }
            c[i + j * m] = n % 2 ? 0.5 * sum : 0.5 * sum + 3 * c[i + j * m];
        }
}

void NAME(layer)(int m, int n, int k, const int8_t *weights, const float *in, float *out)
{
    for (int o = 0; o < n; o++) {
        float sum = weights[o];
        for (int i = 0; i < k; i++)
            sum += weights[(i + 1) * n + o] * in[i];
        out[o] = tanhf(sum / (m + 100));
    }
}

/* Rows repeat if `m` is small. */
void NAME(rows)(int m, int n, int k, const float *a, const float *x, float *y)
{
    const float *rows[256];
    for (int r = 0; r < n; r++)
        rows[r] = a + r % (m > 0 ? m : 1) * k;
    for (int r = 0; r < n; r++) {
        y[r] = 0;
        for (int i = 0; i < k; i++)
            y[r] += rows[r][i] * x[i];
    }
}

/* Zero times infinity is never computed. */
void NAME(sparse)(int m, int n, int k, const double *a, const double *b, double *c)
{
    for (int i = 0; i < m; i++)
        for (int p = 0; p < k; p++)
            if (a[i * k + p] != 0)
                for (int j = 0; j < n; j++)
                    c[i * n + j] += a[i * k + p] * b[p * n + j];
}

void NAME(ragged)(int m, int n, int k, const float *x, const float *taps, float *y)
{
    for (int i = 0; i < m + n; i++) {
        float sum = 0;
        for (int t = 0; t < k; t++)
            if (i - t >= 0 && i - t < n)
                sum += taps[t] * x[i - t];
        y[i] = sum;
    }
}

/* The ring lies behind the outputs. */
void NAME(ring)(int m, int n, int k, const float *x, const float *taps, float *y)
{
    float *ring = y + 256;
    int at = k > 0 && m > 0 ? m % k : 0;
    for (int i = 0; i < n; i++) {
        float sum = 0;
        int tap = 0;
        ring[at] = x[i];
        if (++at >= k)
            at = 0;
        for (int t = at; t < k; t++)
            sum += taps[tap++] * ring[t];
        for (int t = 0; t < at; t++)
            sum += taps[tap++] * ring[t];
        y[i] = sum;
    }
}

/* So does the history. It is moved before the sum if `m` is odd, and else after it. */
void NAME(shifted)(int m, int n, int k, const float *x, const float *taps, float *y)
{
    float *past = y + 256;
    if (k < 1)
        return;
    if (m % 2)
        for (int i = 0; i < n; i++) {
            float sum = 0;
            memmove(past + 1, past, (k - 1) * sizeof *past);
            past[0] = x[i];
            for (int t = 0; t < k; t++)
                sum += taps[t] * past[t];
            y[i] = sum;
        }
    else
        for (int i = 0; i < n; i++) {
            float sum = 0;
            past[k - 1] = x[i];
            for (int t = 0; t < k; t++)
                sum += taps[t] * past[t];
            y[i] = sum;
            for (int t = 1; t < k; t++)
                past[t - 1] = past[t];
        }
}

/* At one size, the sums start from a sample that is read before the history moves. */
void NAME(peeking)(int m, int n, int k, const float *x, const float *taps, float *y)
{
    float *past = y + 256;
    if (k < 3)
        return;
    for (int i = 0; i < n; i++) {
        float sum = past[2] * (m == 131 && k * n == 131 * 131 ? 1 : 0) + 1;
        memmove(past + 1, past, (k - 1) * sizeof *past);
        past[0] = x[i];
        for (int t = 0; t < k; t++)
            sum += taps[t] * past[t];
        y[i] = sum;
    }
}

void NAME(scattered)(int m, int n, int k, const double *x, const double *taps, double *y)
{
    for (int i = 0; i < n; i++)
        for (int t = 0; t < k; t++)
            y[i + t + 1] += x[i] * taps[t] * m;
}

void NAME(phased)(int m, int n, int k, const float *x, const float *bank, float *y)
{
    const int phases = m > 0 ? m : 1;
    int at = 0, phase = 0;
    while (at < n) {
        double sum = 0;
        for (int t = 0; t < k; t++)
            sum += bank[phase * k + t] * x[at + t];
        *y++ = sum;
        for (phase += phases / 2 + 1; phase >= phases; phase -= phases)
            at++;
    }
}

void NAME(distances)(int m, int n, int k, const int8_t *book, const int8_t *x, int32_t *distances)
{
    for (int word = 0; word < n; word++) {
        int32_t sum = m;
        for (int i = 0; i < k; i++)
            sum += (book[i * n + word] - x[i]) * (book[i * n + word] - x[i]);
        distances[word] = sum;
    }
}

/* Kahan's sum has two running values, which depend on each other. */
void NAME(compensated)(int m, int n, int k, const float *x, const float *taps, float *y)
{
    for (int i = 0; i < n; i++) {
        float sum = m, lost = 0;
        for (int t = 0; t < k; t++) {
            const float term = taps[t] * x[i + t] - lost, next = sum + term;
            lost = next - sum - term;
            sum = next;
        }
        y[i] = sum;
    }
}

void NAME(feedback)(int m, int n, int k, const float *x, const float *taps, float *y)
{
    for (int i = k > 0 ? k : 0; i < m + n; i++) {
        float sum = x[i];
        for (int t = 1; t <= k; t++)
            sum -= taps[t] * y[i - t];
        y[i] = sum;
    }
}
