/* Stands in for a back end in Rust. With FACC_PORTABLE the plain C kernels serve, and otherwise only FACC's own. */
#include "../internal.h"

#ifndef FACC_PORTABLE
#define FACC_PORTABLE 0
#endif

/* Weak, so that the verifier can bring its own. */
#if defined __ELF__ || defined __wasm__
__attribute__((weak))
#endif
facc_outcome facc_backend_kernel(size_t n, facc_scalar scalar, facc_kernel *kernel, const facc_allocator *memory)
{
    return FACC_PORTABLE ? facc_portable_kernel(n, scalar, kernel, memory) : FACC_DECLINED;
}
