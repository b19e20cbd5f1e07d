// define: SAMPLE float
#include <math.h>
#include <stdlib.h>

#include "setup.h"

setup *setup_new(int points, int inverse)
{
    if (points < 1 || (points & (points - 1)))
        return NULL;
    setup *s = malloc(sizeof *s);
    s->points = points;
    s->twiddles = malloc(points * sizeof *s->twiddles);
    for (int k = 0; k < points; k++) {
        s->twiddles[k].re = cos(2 * M_PI * k / points);
        s->twiddles[k].im = sin(2 * M_PI * k / points) * (inverse ? 1 : -1);
    }
    return s;
}

void setup_free(setup *s)
{
    free(s->twiddles);
    free(s);
}
