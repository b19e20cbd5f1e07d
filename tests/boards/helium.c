/* Runs the calls of `cmsis.toml` on an emulated Cortex-M55, where CMSIS-DSP has other code than on the host. The test
   writes `calls.h`, with a CALL for each transform. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "dsp/transform_functions.h"

typedef float f32;
typedef double f64;
typedef int32_t i32;

enum { MOST = 4096, HEIGHT = 1 << 28 };

/* The input is an impulse at sample one, or for the inverse of a real transform, one at bin one. So number `at` of the
   output is a cosine or a sine. */
static double wanted(int at, int n, int sign, int is_real)
{
    if (is_real && sign > 0)
        return 2 * cos(2 * M_PI * at / n);
    if (is_real && at == 1)
        return -1;
    return at % 2 ? sign * sin(2 * M_PI * (at / 2) / n) : cos(2 * M_PI * (at / 2) / n);
}

#define CALL(element, sign, is_divided, is_real, ...) \
    for (int n = 32; n <= MOST; n *= 2) { \
        static element room[2 * MOST]; \
        element *input = memset(room, 0, sizeof room), *output = is_real ? input + n : input; \
        input[is_real && sign < 0 ? 1 : 2] = HEIGHT; \
        __VA_ARGS__ \
        for (int at = 0; at < (is_real ? n : 2 * n); at++) \
            if (!(fabs(output[at] * (is_divided ? n : 1.0) / HEIGHT - wanted(at, n, sign, is_real)) < 1e-3)) \
                return printf("transform %d is wrong at number %d of %d\n", __LINE__, at, n); \
    }

int main(void)
{
#include "calls.h"
    return 0;
}

/* The core starts here, with its floating-point and vector unit off. newlib does the rest. */
void _start(void);

static void reset(void)
{
    *(volatile uint32_t *)0xE000ED88 |= 0xF << 20;
    __asm__ volatile("dsb; isb");
    _start();
}

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {(void (*)(void))0x20010000, reset};
