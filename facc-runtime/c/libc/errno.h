/* See string.h. */
#pragma once

#ifdef __wasi__
extern _Thread_local int errno;
#else
/* No library function sets it. */
static int errno __attribute__((unused));
#endif
