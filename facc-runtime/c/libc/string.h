/* This folder declares what the runtime needs of a C library, so that WebAssembly needs no sysroot. Rust's own libraries
   define these functions. */
#pragma once
#include <stddef.h>

void *memcpy(void *to, const void *from, size_t bytes);
void *memmove(void *to, const void *from, size_t bytes);
void *memset(void *to, int value, size_t bytes);
int memcmp(const void *a, const void *b, size_t bytes);
