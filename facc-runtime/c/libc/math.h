/* See string.h. */
#pragma once

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

double cos(double x);
double sin(double x);
double fabs(double x);
double sqrt(double x);
double ldexp(double x, int exponent);
