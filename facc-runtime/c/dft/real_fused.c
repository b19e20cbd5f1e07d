/* Real transforms on FACC's own kernels: that of the samples as pairs, and one pass to or from the caller's spectrum. */
#include "fused.h"

/* The first of the pairs holds the two real bins. Going back, the second gain is twice the scale. */
FACC_INLINE int run(const facc_fusion *fusion, const void *input, void *output, facc_call *call, const facc_scalar scalar)
{
    const facc_tangling *tangling = &fusion->tangling;
    const unsigned layout = call->form >> 2 & 3;
    const int is_packed = layout == FACC_PAIRS && tangling->packed.table;
    const facc_pass *pass = is_packed ? &tangling->packed : &tangling->pass;
    const facc_set *set = tangling->set;
    const char *gains = (const char *)&call->gains + 2 * scalar;
    char *pairs = call->work;
    facc_call half;
    facc_start_call(&half, scalar, pairs + facc_room(tangling->pass.gap, scalar), call->window, -1);
    if (!(call->form & 16)) {
        if (!fusion->kernels[half.form](fusion->native, input, pairs, &half))
            return 0;
        const double a = facc_load(pairs, 0, scalar), b = facc_load(pairs, 1, scalar);
        call->ends[0] = a + b, call->ends[1] = a - b;
        const int has_gains = facc_gain(call, scalar, 2) != 1 || facc_gain(call, scalar, 3) != 1;
        const facc_codelet untangle = !is_packed ? set->untangle[layout] : has_gains ? set->packed_untangle : set->plain_untangle;
        untangle(pass, pairs + 2 * scalar, output, call->output_im, gains);
        return 1;
    }
    /* The way back is the way forward between two conjugates. The pairs are within a factor of four of the bins. */
    facc_store(pairs, 0, scalar, (call->ends[0] + call->ends[1]) / 2);
    facc_store(pairs, 1, scalar, (call->ends[1] - call->ends[0]) / 2);
    (is_packed ? set->packed_tangle : set->tangle[layout])(pass, pairs + 2 * scalar, (void *)input, call->output_im, gains);
    half.window = facc_narrower(call->window, scalar, 2), half.form = facc_form(FACC_PAIRS, FACC_PAIRS, -1, 2);
    facc_set_gains(&half, scalar, 1, facc_gain(call, scalar, 1), -facc_gain(call, scalar, 1));
    return fusion->kernels[half.form](fusion->native, pairs, output, &half);
}

int facc_real_kernel(const void *state, const void *input, void *output, facc_call *call)
{
    const facc_fusion *fusion = state;
    return fusion->native->scalar == FACC_F32 ? run(fusion, input, output, call, FACC_F32) : run(fusion, input, output, call, FACC_F64);
}
