/* The way to the back end beside FACC's own kernels. Where those take every size, it is linked only if tuning has
   given it some. */
#include "../internal.h"

const char facc2_with_back_end = 1;

#ifdef FACC_NATIVE
int facc2_share = FACC_NATIVE;
#endif

facc_outcome facc_plan_on_back_end(size_t n, facc_scalar scalar, facc_kernel *kernel, const facc_allocator *memory)
{
    const facc_outcome direct = facc_backend_kernel(n, scalar, kernel, memory);
    return direct == FACC_DECLINED && memory ? facc_bluestein_kernel(n, scalar, kernel, memory) : direct;
}
