/* Shared by the programs here. It makes the plain C kernels the back end. */
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "facc_backend.h"

#define REQUIRE(holds) ((holds) ? (void)0 : (dprintf(1, "%s:%d: %s\n", __FILE__, __LINE__, #holds), _exit(1)))

/* While this is set, the back end acts as if its planner were locked. */
static atomic_int planner_is_busy;

facc_outcome facc_backend_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel, const facc_allocator *memory)
{
    return planner_is_busy ? FACC_BUSY : facc_portable_kernel(n, scalar, kernel, memory);
}

/* Returns whether the program's argument asks for FACC's own kernels. */
static inline int choose_back_end(char **arguments)
{
    const int is_native = strcmp(arguments[1], "native") == 0;
#ifdef HAS_NATIVE
    extern int facc2_share;
    facc2_share = is_native ? 2 : -1;
#endif
    facc_link_everything();
    /* A hang ends the program. */
    alarm(300);
    return is_native;
}

static inline facc_array pairs_at(const float *z, size_t stride) { return (facc_array){z, z + 1, 2 * stride, FACC_F32, FACC_NATURAL}; }

static inline facc_dft in_place(float *z, size_t n, size_t stride)
{
    return (facc_dft){.n = n, .sign = -1, .range = 80, .scale = 1, .input = pairs_at(z, stride), .output = pairs_at(z, stride)};
}

/* Transforms an impulse at sample 0, whose spectrum is flat. Returns 0 if the runtime refused. */
static inline int transforms(float *z, size_t n)
{
    const facc_dft job = in_place(z, n, 1);
    memset(z, 0, 2 * n * sizeof *z);
    z[0] = 3;
    if (!facc_run(&job))
        return 0;
    for (size_t k = 0; k < n; k++)
        REQUIRE(fabsf(z[2 * k] - 3) < 1e-4f && fabsf(z[2 * k + 1]) < 1e-4f);
    return 1;
}

/* The process's address space. */
static inline long mapped_kilobytes(void)
{
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fscanf(file, "%ld", &pages) == 1);
    fclose(file);
    return pages * (getpagesize() / 1024);
}
