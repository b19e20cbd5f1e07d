// Loops that sum. `sums_plain.c` builds the same ones under other names, and leaves them as they are.
// sums
// accelerated: sums_product a product of matrices, summed in `float`
// accelerated: sums_general in 4 variants
// accelerated: sums_layer the rest of the loop runs as it is written
// accelerated: sums_rows summed in `float`
// accelerated: sums_sparse summed in `double`
// accelerated: sums_ragged a filter or a correlation
// accelerated: sums_ring a filter or a correlation
// accelerated: sums_shifted a filter or a correlation
// accelerated: sums_scattered a filter or a correlation
// accelerated: sums_phased a filter or a correlation
// accelerated: sums_distances summed in integers of 32 bits
#define NAME(name) sums_##name
#include "loops.h"
