/* All of FFTW's interface that needs a heap. It is an object of its own, so that a board without one can do the rest. */
#include <stdint.h>
#include <stdlib.h>

#include "fftw3.h"
#include "precision.h"

/* Any accelerator takes such an array as it is. */
enum { ALIGNMENT = 64 };

#if defined FACC_BARE || defined _WIN32

/* What `malloc` gave is kept before the block. */
void *FFTW(malloc)(size_t bytes)
{
    char *start = bytes <= SIZE_MAX - ALIGNMENT ? malloc(bytes + ALIGNMENT) : NULL;
    if (!start)
        return NULL;

    void **block = (void **)(start + ALIGNMENT - (uintptr_t)start % ALIGNMENT);
    block[-1] = start;
    return block;
}

void FFTW(free)(void *block) { free(block ? ((void **)block)[-1] : NULL); }

#else

int posix_memalign(void **block, size_t alignment, size_t bytes);

/* Here FFTW's blocks are the C library's, so there are programs that give them to `free`, or `malloc`'s to `fftw_free`. */
void *FFTW(malloc)(size_t bytes)
{
    void *block;
    return posix_memalign(&block, ALIGNMENT, bytes ? bytes : 1) == 0 ? block : NULL;
}

void FFTW(free)(void *block) { free(block); }

#endif

static void *allocate_array(size_t count, size_t each) { return count <= SIZE_MAX / each ? FFTW(malloc)(count * each) : NULL; }

number *FFTW(alloc_real)(size_t count) { return allocate_array(count, sizeof(number)); }
FFTW(complex) *FFTW(alloc_complex)(size_t count) { return allocate_array(count, 2 * sizeof(number)); }

/* The caller frees it. */
char *FFTW(export_wisdom_to_string)(void) { return calloc(1, 1); }
