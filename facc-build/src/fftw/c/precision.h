/* Each source of the layer is compiled once for each precision. The build defines NUMBER_BYTES as 4 or 8. */
#ifndef PRECISION_H
#define PRECISION_H

#include <stddef.h>

#if NUMBER_BYTES == 4
typedef float number;
#define FFTW(name) fftwf_##name
#define EXECUTE_NAME "fftwf_execute"
#define COSINE cosf
#define SINE sinf
#else
typedef double number;
#define FFTW(name) fftw_##name
#define EXECUTE_NAME "fftw_execute"
#define COSINE cos
#define SINE sin
#endif

#endif
