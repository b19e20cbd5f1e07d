/* A shared library with the runtime inside. */
#include "support.h"

enum { POINTS = 4096 };

int transform(void)
{
    static _Thread_local float z[2 * POINTS];
    return transforms(z, POINTS);
}

/* The runtime must still work here. */
__attribute__((destructor)) static void finish(void) { REQUIRE(transform()); }
