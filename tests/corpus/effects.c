/* Effects that an adapter would drop, and definitions that the linker or the compiler may choose otherwise. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#define REAL float
#include "radix2.h"

// kept: locked_fft it takes a lock
void locked_fft(float *z, int n)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    radix2(z, z + 1, 2, n, -1);
    pthread_mutex_unlock(&lock);
}

// kept: fenced_fft FACC cannot follow an atomic operation
void fenced_fft(float *z, int n)
{
    radix2(z, z + 1, 2, n, -1);
    atomic_thread_fence(memory_order_release);
}

// kept: strobed_fft which an adapter would not
void strobed_fft(float *z, int n)
{
    static volatile int busy;
    busy = 1;
    radix2(z, z + 1, 2, n, -1);
    busy = 0;
}

// kept: hooked_fft `hooked_sign`
__attribute__((weak)) int hooked_sign(void) { return -1; }
void hooked_fft(float *z, int n) { radix2(z, z + 1, 2, n, hooked_sign()); }

// kept: adjoining_fft where its arrays lie
void adjoining_fft(float *re, float *im, int n) { radix2(re, im, 1, n, im == re + n ? 1 : -1); }

// kept: ordered_fft where its arrays lie
void ordered_fft(float *re, float *im, int n) { radix2(re, im, 1, n, (uintptr_t)im - (uintptr_t)re < 16 ? 1 : -1); }

/* No experiment of the sweep has a size of the second class. */
// accelerated: banded_fft complex DFT
void banded_fft(float *z, int n) { radix2(z, z + 1, 2, n, n > 40000 && n < 70000 ? 1 : -1); }

// accelerated: lopsided_fft complex DFT
void lopsided_fft(float *z, int n) { radix2(z, z + 1, 2, n, n == 512 && (uintptr_t)z % 32 ? 1 : -1); }
