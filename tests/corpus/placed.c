/* Transforms that use a part of their plan only when the input is the output. */
#include "stages.h"
#include <stdlib.h>
#include <string.h>

#define PLACED(name, Handle, IN_PLACE) \
    struct name { int n, repeats; float *work, *gains; }; \
    Handle *name##_new(int n) \
    { \
        struct name *p = malloc(sizeof *p); \
        p->n = n, p->repeats = 1; \
        p->work = calloc(2 * n, sizeof(float)), p->gains = malloc(2 * n * sizeof(float)); \
        for (int k = 0; k < 2 * n; k++) \
            p->gains[k] = 1; \
        return p; \
    } \
    void name##_fft(Handle *plan, const float *in, float *z) \
    { \
        struct name *p = plan; \
        int n = p->n; \
        if (in == z) { \
            IN_PLACE \
        } \
        memmove(z, in, 2 * n * sizeof(float)); \
        REORDER(float, EVEN, ODD, n) \
        STAGES(float, EVEN, ODD, n, -1) \
    }

#define SAVE_INPUT memcpy(p->work, in, 2 * n * sizeof(float));

// accelerated: placed_openly_fft complex DFT
PLACED(placed_openly, struct placed_openly, SAVE_INPUT)

// accelerated: placed_privately_fft complex DFT
PLACED(placed_privately, void, SAVE_INPUT in = p->work;)

// accelerated: placed_with_table_fft complex DFT
PLACED(placed_with_table, struct placed_with_table, for (int k = 0; k < 2 * n; k++) z[k] *= p->gains[k];)

// accelerated: placed_with_member_fft complex DFT
PLACED(placed_with_member, struct placed_with_member, z[0] *= p->repeats;)
