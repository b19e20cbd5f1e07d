// accelerated: split_fft 2^`bits` points, in place on `re` and `im` (split double). With `way` = ANALYSE
#define REAL double
#include "radix2.h"

typedef enum { ANALYSE = 3, SYNTHESISE = 7 } direction;

void split_fft(unsigned char bits, double *re, double *im, direction way)
{
    radix2(re, im, 1, 1 << bits, way == ANALYSE ? -1 : 1);
}
