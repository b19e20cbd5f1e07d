/* The C library's allocator, counted. */
#include <errno.h>
#include <stdlib.h>

static _Thread_local size_t allocator_calls;
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t), *__libc_memalign(size_t, size_t), __libc_free(void *);
void *malloc(size_t bytes) { return allocator_calls++, __libc_malloc(bytes); }
void *calloc(size_t count, size_t bytes) { return allocator_calls++, __libc_calloc(count, bytes); }
void *realloc(void *block, size_t bytes) { return allocator_calls++, __libc_realloc(block, bytes); }
void *aligned_alloc(size_t alignment, size_t bytes) { return allocator_calls++, __libc_memalign(alignment, bytes); }
int posix_memalign(void **block, size_t alignment, size_t bytes) { return (*block = aligned_alloc(alignment, bytes)) ? 0 : ENOMEM; }
void free(void *block) { allocator_calls++, __libc_free(block); }
