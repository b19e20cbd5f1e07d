/* A recursion that passes its array and its length in one small struct, and that counts the bits of the length. */
#include <assert.h>
#include <math.h>

typedef struct { float re, im; } Number;
typedef struct { Number *items; unsigned long count; } Span;

static Span span_of(Number *items, unsigned long count) { return (Span){items, count}; }

// accelerated: spanned_fft complex DFT
void spanned_fft(Span span)
{
    assert(__builtin_popcountl(span.count) == 1 && span.count <= 256);
    unsigned long half = span.count / 2;
    if (half == 0)
        return;

    Number even[half], odd[half];
    for (unsigned long k = 0; k < half; k++)
        even[k] = span.items[2 * k], odd[k] = span.items[2 * k + 1];
    spanned_fft(span_of(even, half));
    spanned_fft(span_of(odd, half));

    for (unsigned long k = 0; k < half; k++) {
        float c = cos(M_PI * k / half), s = -sin(M_PI * k / half);
        float re = odd[k].re * c - odd[k].im * s, im = odd[k].re * s + odd[k].im * c;
        span.items[k] = (Number){even[k].re + re, even[k].im + im};
        span.items[k + half] = (Number){even[k].re - re, even[k].im - im};
    }
}
