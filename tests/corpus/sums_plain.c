// The loops of `sums/`, for comparison.
#define NAME(name) plain_##name
#include "sums/loops.h"
