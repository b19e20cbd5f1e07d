/* Refers to every part of the runtime, for a program that has no adapter to say which it needs. */
#include "../internal.h"

void facc_link_everything(void)
{
    FACC_LINK(facc2_with_rows);
    FACC_LINK(facc2_with_real);
    FACC_LINK(facc2_with_relatives);
    FACC_LINK(facc2_with_integers);
    FACC_LINK(facc2_with_back_end);

    for (unsigned scalar = FACC_F32; scalar <= FACC_F64; scalar *= 2) {
        FACC_LINK_CODELETS_IF(1, powers, scalar);
        FACC_LINK_CODELETS_IF(1, others, scalar);
        FACC_LINK_CODELETS_IF(1, split, scalar);
        FACC_LINK_CODELETS_IF(1, reversed, scalar);
        FACC_LINK_CODELETS_IF(1, real, scalar);
        FACC_LINK_CODELETS_IF(1, lines, scalar);
    }
}
