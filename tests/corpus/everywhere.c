// everywhere
// accelerated: hidden_fft in place on `z`
#include "hidden.h"
#include "hidden.h"

/* Only C calls the FFT, which is static and lies in a header. */
void power_spectrum(float *z, int n)
{
    hidden_fft(z, n);
    for (int k = 0; k < n; k++)
        z[k] = z[2 * k] * z[2 * k] + z[2 * k + 1] * z[2 * k + 1];
}

void (*hidden_pointer(void))(float *, int) { return hidden_fft; }
const char *everywhere_file(void) { return __FILE__; }
int everywhere_lines(void) { return 100 * __LINE__ + hidden_line(); }
