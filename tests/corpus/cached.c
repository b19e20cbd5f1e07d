// accelerated: cached_fft sign -
// accelerated: cached_ifft sign +
#include <complex.h>
#include <math.h>
#include <stdlib.h>

static struct table { struct table *next; int n; float complex w[]; } *tables;

static const float complex *twiddles(int n)
{
    struct table *table = tables;
    while (table && table->n != n)
        table = table->next;
    if (!table) {
        table = malloc(sizeof *table + n * sizeof *table->w);
        table->next = tables, table->n = n, tables = table;
        for (int k = 0; k < n; k++)
            table->w[k] = cexp(-2 * M_PI * I * k / n);
    }
    return table->w;
}

static void descend(const float complex *x, float complex *y, int n, int hop, const float complex *w, int back)
{
    if (n < 2) {
        *y = *x;
        return;
    }
    descend(x, y, n / 2, 2 * hop, w, back);
    descend(x + hop, y + n / 2, n / 2, 2 * hop, w, back);
    for (int k = 0; k < n / 2; k++) {
        float complex turned = y[k + n / 2] * (back ? conjf(w[k * hop]) : w[k * hop]);
        y[k + n / 2] = y[k] - turned;
        y[k] += turned;
    }
}

void cached_fft(int n, const float complex *x, float complex *y) { descend(x, y, n, 1, twiddles(n), 0); }
void cached_ifft(int n, const float complex *x, float complex *y) { descend(x, y, n, 1, twiddles(n), 1); }

void cached_forget(void)
{
    for (struct table *next; tables; tables = next) {
        next = tables->next;
        free(tables);
    }
}
