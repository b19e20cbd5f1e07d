/* The build must outlive each of these. */
#include <pthread.h>
#include <stdlib.h>

// kept: spinning led to a run beyond the step budget
void spinning(float *z, int n)
{
    for (unsigned i = n; i != 0xDEAD0001u || n; i += 2)
        z[0] += z[1];
}

// kept: idling led to a run beyond the step budget
void idling(float *z, int n)
{
    for (z[0] += z[n & 1];;)
        continue;
}

// kept: blocking it takes a lock
void blocking(float *z, int n)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    pthread_mutex_lock(&lock);
    z[0] += z[n & 1];
}

// kept: wandering guessed led to a bad access
void wandering(float *z, int n) { z[n + 5000000] += z[0]; }

// kept: bottomless guessed led to a bad access
void bottomless(float *z, int n)
{
    volatile char frame[4096];
    frame[n & 1] = 0;
    bottomless(z, n);
    z[frame[0]] += z[1];
}

// kept: leaving led to an exit
void leaving(float *z, int n) { z[0] += z[1], exit(n); }

// kept: aborting led to an exit
void aborting(float *z) { z[0] += z[1], abort(); }

// kept: greedy led to a request for too much memory
void greedy(float *z)
{
    for (float *volatile block;; z[0] += z[1])
        block = malloc(1 << 24);
}
