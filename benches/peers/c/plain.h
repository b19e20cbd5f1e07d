/* The originals that FACC replaces are made for float and for double. Each computes in its own type, since an adapter
   would otherwise do as it does. */
#include <math.h>
#include <stdlib.h>

#define REAL float
#define OF(name) name##_f32
#include "plain.inc"

#define REAL double
#define OF(name) name##_f64
#include "plain.inc"
