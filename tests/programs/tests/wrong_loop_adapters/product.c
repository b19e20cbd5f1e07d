/* A store to it ends the search for transforms at once. */
static volatile int is_called;

void product(int m, int n, int k, const float *a, const float *b, float *c)
{
    is_called = 1;
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int p = 0; p < k; p++)
                sum += a[i * k + p] * b[p * n + j];
            c[i * n + j] = sum;
        }
}
