#include "planned.h"

/* Only the table knows the direction. */
struct setup { int points; point *twiddles; };
