#include "planned.h"

struct setup { int points, inverse; point *twiddles; };
