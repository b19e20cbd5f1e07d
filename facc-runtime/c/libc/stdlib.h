/* See string.h. Without WASI, only the adapter of an original that calls `malloc` itself comes to need these. */
#pragma once
#include <stddef.h>

void *malloc(size_t bytes);
void *aligned_alloc(size_t alignment, size_t bytes);
void free(void *block);
