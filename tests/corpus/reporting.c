/* Error paths that report to the caller: on its stream, to its handler, or by longjmp. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#define REAL float
#include "radix2.h"

FILE *reporting_stream;
void (*reporting_handler)(const char *text, int n);
void (*reporting_progress)(int done);
jmp_buf reporting_exit;
int reporting_count;

static void complain(const char *format, ...)
{
    va_list rest;
    va_start(rest, format);
    vfprintf(reporting_stream ? reporting_stream : stderr, format, rest);
    va_end(rest);
}

// accelerated: complaining_fft complex DFT
int complaining_fft(float *z, int n)
{
    if (n & (n - 1)) {
        reporting_count++;
        if (reporting_handler)
            reporting_handler("not a power of two", n);
        else
            complain("%d is not a power of two\n", n);
        return -1;
    }
    if (n > 512)
        longjmp(reporting_exit, 1);
    radix2(z, z + 1, 2, n, -1);
    return 0;
}

/* A call that succeeds reads this handler, so the guard does too. */
// accelerated: watched_fft complex DFT
void watched_fft(float *z, int n)
{
    radix2(z, z + 1, 2, n, -1);
    if (reporting_progress)
        reporting_progress(n);
}

// kept: filtered_fft a call through a pointer that others can set
void (*reporting_filter)(float *z, int n);
void filtered_fft(float *z, int n)
{
    if (reporting_filter)
        reporting_filter(z, n);
    radix2(z, z + 1, 2, n, -1);
}

// kept: announced_fft `reporting_announce`, which can change
static void quiet(int n) { (void)n; }
void (*reporting_announce)(int n) = quiet;
void announced_fft(float *z, int n)
{
    reporting_announce(n);
    radix2(z, z + 1, 2, n, -1);
}
