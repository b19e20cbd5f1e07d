/* Stands in for the sets of codelets in a build without FACC's own kernels. Adapters refer to them on any back end. */
#include "facc.h"

const char facc2_with_powers_f32 = 1, facc2_with_others_f32 = 1, facc2_with_split_f32 = 1, facc2_with_reversed_f32 = 1,
           facc2_with_real_f32 = 1, facc2_with_lines_f32 = 1;
const char facc2_with_powers_f64 = 1, facc2_with_others_f64 = 1, facc2_with_split_f64 = 1, facc2_with_reversed_f64 = 1,
           facc2_with_real_f64 = 1, facc2_with_lines_f64 = 1;
